# A user's project, which scripts/check-install builds against the installed library.
cmake_minimum_required(VERSION 3.20)
project(user LANGUAGES C)

find_package(reprosum 0.1 REQUIRED)
add_executable(example ${EXAMPLE})
target_link_libraries(example PRIVATE reprosum::${LIBRARY})
