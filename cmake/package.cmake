# What `cmake --install` installs: shared libraries, with their headers and the files that find them.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# On Linux, all libraries share one set of names, so a private copy must be hidden. And idle helper
# threads run a library's code, so dlclose must leave it in place. macOS does both unasked.
function(set_shared_link_options target)
  if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,nodelete)
  endif()
endfunction()

# install_library(NAME PACKAGE name DESCRIPTION text LAYERS layer... [USES library...])
#
# libNAME.so exports the public API of its LAYERS, and its users link the installed libraries that it
# USES too. Since those export no internals, it has a private copy of what it needs of them.
function(install_library name)
  cmake_parse_arguments(PARSE_ARGV 1 library "" "PACKAGE;DESCRIPTION" "LAYERS;USES")
  set(target ${name}_shared)
  add_library(${target} SHARED)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} EXPORT_NAME ${name} LINKER_LANGUAGE C
    VERSION ${REPROTREE_VERSION} SOVERSION ${REPROTREE_ABI_VERSION})
  foreach(layer ${library_LAYERS})
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${layer}>)
    get_target_property(folder ${layer} SOURCE_DIR)
    if(EXISTS ${folder}/include/reprotree)
      install(DIRECTORY ${folder}/include/reprotree TYPE INCLUDE)
    else()
      install(FILES include/${layer}.h TYPE INCLUDE)
    endif()
  endforeach()
  target_link_libraries(${target} PRIVATE ${library_LAYERS})
  set_shared_link_options(${target})
  foreach(used ${library_USES})
    target_link_libraries(${target} INTERFACE ${used}_shared)
  endforeach()
  install(TARGETS ${target} EXPORT ${library_PACKAGE} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

  set(pkgconfig_dir ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
  file(RELATIVE_PATH up_to_prefix /prefix/${pkgconfig_dir} /prefix)
  list(JOIN library_USES " " required)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/library.pc.in ${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc DESTINATION ${pkgconfig_dir})
endfunction()

# install_package(NAME [NEEDS package]): the CMake package of the libraries installed under that name.
function(install_package name)
  cmake_parse_arguments(PARSE_ARGV 1 package "" "NEEDS" "")
  set(folder ${CMAKE_INSTALL_LIBDIR}/cmake/${name})
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/config.cmake.in ${name}-config.cmake @ONLY)
  write_basic_package_version_file(${name}-config-version.cmake
    VERSION ${REPROTREE_VERSION} COMPATIBILITY AnyNewerVersion)
  install(EXPORT ${name} NAMESPACE ${name}:: FILE ${name}-targets.cmake DESTINATION ${folder})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}-config.cmake
                ${CMAKE_CURRENT_BINARY_DIR}/${name}-config-version.cmake DESTINATION ${folder})
endfunction()
