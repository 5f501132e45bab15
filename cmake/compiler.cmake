if(NOT CMAKE_BUILD_TYPE AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_definitions(_DEFAULT_SOURCE _XOPEN_SOURCE=700 $<$<PLATFORM_ID:Darwin>:_DARWIN_C_SOURCE>)

# Without CUDA its symbols stay weak and undefined, as Python's do in a module. macOS must be told.
add_link_options($<$<PLATFORM_ID:Darwin>:LINKER:-undefined,dynamic_lookup>)

function(add_host_options)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${ARGN}>")
endfunction()

# A fused multiply-add rounds once where the specification rounds twice. The other two flags
# change no value; they let the compiler vectorise conversions and comparisons.
add_host_options(-ffp-contract=off -fno-math-errno -fno-trapping-math)

# ieee.h refuses fast-math and its parts, but clang announces these ones by no macro.
add_compile_options(
  "$<$<OR:$<COMPILE_LANG_AND_ID:C,Clang,AppleClang>,$<COMPILE_LANG_AND_ID:CXX,Clang,AppleClang>>:-fno-associative-math;-fno-reciprocal-math;-fsigned-zeros>")

add_host_options(-Wall -Wextra -Wpedantic -Wshadow -Wvla -Wformat=2 -Wno-format-nonliteral)
add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>")
if(REPROTREE_WERROR)
  add_host_options(-Werror)
endif()

if(REPROTREE_FUZZ)
  add_host_options(-fsanitize=fuzzer-no-link)
endif()

if(REPROTREE_SANITIZE OR REPROTREE_FUZZ)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_host_options(${sanitizers} -fno-omit-frame-pointer)
  add_compile_definitions(RT_SANITIZE)
  add_link_options(${sanitizers})
endif()
