# Finding what a build needs. Nothing stops at the first thing that is missing: stop_if_missing names
# them all. Each has a package in Debian, Fedora, Homebrew and conda-forge, in that order below.
set(managers "apt install" "dnf install" "brew install" "conda install -c conda-forge")
set(packages_of_C++        g++               gcc-c++          llvm       cxx-compiler)
set(packages_of_OpenMP     libomp-dev        libomp-devel     libomp     llvm-openmp)
set(packages_of_Python     python3-dev       python3-devel    python     python)
set(packages_of_fast_float libfast-float-dev fast_float-devel fast_float fast_float)
set(packages_of_jansson    libjansson-dev    jansson-devel    jansson    jansson)
set(packages_of_mpfr       libmpfr-dev       mpfr-devel       mpfr       mpfr)
set(packages_of_nettle     nettle-dev        nettle-devel     nettle     nettle)
set(packages_of_xxhash     libxxhash-dev     xxhash-devel     xxhash     xxhash)
set(packages_of_zlib       zlib1g-dev        zlib-devel       zlib       zlib)

# After the system's own folders: conda's, and where Homebrew keeps OpenMP apart.
list(APPEND CMAKE_SYSTEM_PREFIX_PATH $ENV{CONDA_PREFIX} /opt/homebrew/opt/libomp /usr/local/opt/libomp)

# find_dependency_files(NAME HEADER [LIBRARY]): the target deps::NAME, if its files are there.
function(find_dependency_files name header)
  find_path(${name}_INCLUDE_DIR ${header})
  if(ARGN)
    find_library(${name}_LIBRARY ${ARGN})
  endif()
  if(${name}_INCLUDE_DIR AND (${name}_LIBRARY OR NOT ARGN))
    add_library(deps::${name} INTERFACE IMPORTED GLOBAL)
    target_include_directories(deps::${name} INTERFACE ${${name}_INCLUDE_DIR})
    target_link_libraries(deps::${name} INTERFACE ${${name}_LIBRARY})
  endif()
endfunction()

macro(need_library name)
  find_dependency_files(${name} ${ARGN})
  if(NOT TARGET deps::${name})
    list(APPEND missing ${name})
  endif()
endmacro()

function(stop_if_missing)
  if(NOT missing)
    return()
  endif()
  list(JOIN missing ", " names)
  set(text "${PROJECT_NAME} needs the development files of: ${names}. One of these installs them:\n")
  foreach(column RANGE 3)
    list(GET managers ${column} line)
    foreach(name ${missing})
      list(GET packages_of_${name} ${column} package)
      string(APPEND line " ${package}")
    endforeach()
    string(APPEND text "  ${line}\n")
  endforeach()
  message(FATAL_ERROR "${text}")
endfunction()

# ---- What reprosum needs ----

set(missing "")

option(REPROTREE_OPENMP "Use OpenMP; without it, sums have one thread, and so has a fit by default" ON)
add_library(deps::openmp INTERFACE IMPORTED GLOBAL)
if(REPROTREE_OPENMP)
  find_package(OpenMP QUIET COMPONENTS C)
  target_link_libraries(deps::openmp INTERFACE OpenMP::OpenMP_C)
  if(NOT OpenMP_C_FOUND)
    list(APPEND missing OpenMP)
  endif()
else()
  target_compile_options(deps::openmp INTERFACE -Wno-unknown-pragmas -Wno-unused-parameter
                         -Wno-unused-variable) # which only a pragma reads
endif()

set(REPROTREE_WITH_ORACLE ${REPROTREE_ORACLE})
if(REPROTREE_ORACLE STREQUAL AUTO)
  find_dependency_files(mpfr mpfr.h mpfr)
  if(NOT TARGET deps::mpfr)
    set(REPROTREE_WITH_ORACLE OFF)
  endif()
elseif(REPROTREE_ORACLE)
  need_library(mpfr mpfr.h mpfr)
endif()
