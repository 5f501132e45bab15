add_library(gpu_check_sections INTERFACE)
target_sources(gpu_check_sections INTERFACE
  device.c evaluators.c fits.c goldens.c histograms.c kernels.c main.c paths.c results.c sums.c
  tables.c workloads.c)
target_link_libraries(gpu_check_sections INTERFACE experiment_support)

if(REPROTREE_WITH_CUDA)
  # CUB takes long to compile, so only scripts/gpu-check asks for this. It also fetches a CCCL that
  # is newer than the toolkit's, for the reproducible sum.
  add_executable(gpu_check EXCLUDE_FROM_ALL peers.cu trace.cu)
  target_link_libraries(gpu_check PRIVATE gpu_check_sections reprosum_cuda CUDA::cupti)
  target_include_directories(gpu_check PRIVATE ${PROJECT_BINARY_DIR}/cccl/nvidia/cu13/include/cccl)
  target_compile_options(gpu_check PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fexceptions>)
  # It and its libraries find each other in the bundle.
  set_target_properties(gpu_check PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/lib")
  target_link_options(gpu_check PRIVATE LINKER:--disable-new-dtags)
endif()

if(REPROTREE_TESTS AND REPROTREE_WITH_CUDA)
  add_executable(gpu_check_emulated)
  target_link_libraries(gpu_check_emulated PRIVATE gpu_check_sections emulated_cuda)
  target_compile_definitions(gpu_check_emulated PRIVATE EMULATED)
  set_target_properties(gpu_check_emulated PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endif()
