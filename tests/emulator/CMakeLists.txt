# A program that links these objects takes nothing from libcudart, as its names are defined already.
add_library(emulated_cuda OBJECT kernels.cpp memory.cpp races.cpp runtime.cpp ptx/accesses.cpp
            ptx/arithmetic.cpp ptx/assemble.cpp ptx/exchanges.cpp ptx/syntax.cpp ptx/warps.cpp)
target_include_directories(emulated_cuda PUBLIC .)
target_include_directories(emulated_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(emulated_cuda PUBLIC reprotree_tree reprosum_cuda)
set_target_properties(emulated_cuda PROPERTIES CXX_STANDARD 20)
# It is the hardware, and so is fast and unsanitized in every build.
target_compile_options(emulated_cuda PRIVATE -O3 -fno-sanitize=all -Wno-missing-field-initializers)

add_library(faulty_kernel STATIC checks/faults.cu)
target_include_directories(faulty_kernel PRIVATE ${PROJECT_SOURCE_DIR}/lib)
