pkg_check_modules(jansson REQUIRED IMPORTED_TARGET GLOBAL jansson)
pkg_check_modules(libmd REQUIRED IMPORTED_TARGET GLOBAL libmd)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

add_layer(reprotree_tree
  SOURCES agreement.c compare.c dataset.c digest.c draw_tree.c explain.c export.c fingerprint.c
          grower.c identity.c kernels.c mean.c metric.c model.c model_json.c model_load.c
          model_save.c objective.c outline.c predict.c quadrature.c sampling.c settings.c
          stopping.c synthetic.c trainer.c xgboost_load.c xgboost_save.c
          cpu/draw.c cpu/gradients.c cpu/leaves.c cpu/partition.c cpu/route.c cpu/route_avx512.c
          cpu/shapley.c cpu/tile.c cpu/traverse.c
  USES reprotree_split
  LINKS PkgConfig::jansson PkgConfig::libmd)
target_include_directories(reprotree_tree SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
