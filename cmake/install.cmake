# The layers above reprosum share internals and one error message, so they are one shared library.
set(layers reprotree_runtime reprotree_table reprotree_hist reprotree_split reprotree_tree)
foreach(optional reprotree_oracle reprotree_mpi)
  if(TARGET ${optional})
    list(APPEND layers ${optional})
  endif()
endforeach()
install_library(reprotree PACKAGE reprotree LAYERS ${layers} USES reprosum
  DESCRIPTION "Gradient-boosted trees that are the same, bit for bit, however they are computed")
install_package(reprotree NEEDS reprosum)

include(${CMAKE_CURRENT_LIST_DIR}/man_page.cmake)
write_man_page(${PROJECT_BINARY_DIR}/reprotree.1 ${PROJECT_SOURCE_DIR}/docs/commands.md)
install(TARGETS reprotree)
install(FILES ${PROJECT_BINARY_DIR}/reprotree.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES CHANGELOG.md CITATION.cff LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
