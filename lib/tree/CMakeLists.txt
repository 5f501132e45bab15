pkg_check_modules(jansson REQUIRED IMPORTED_TARGET GLOBAL jansson)
pkg_check_modules(libmd REQUIRED IMPORTED_TARGET GLOBAL libmd)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

add_layer(reprotree_tree
  SOURCES agreement.c auc.c callbacks.c colouring.c column_order.c compare.c constraints.c counted.c
          dataset.c delivery.c digest.c draw_tree.c explain.c export.c fingerprint.c grower.c
          identity.c input_splits.c inputs.c json_text.c kernels.c level_scores.c mean.c metric.c
          metric_list.c model.c model_json.c model_load.c model_save.c noise.c objective.c order.c
          outline.c pool.c predict.c quadrature.c queries.c refit.c sampling.c setting_table.c
          settings.c steps.c stop_vote.c stopping.c synthetic.c table_hash.c trainer.c vocabulary.c
          xgboost_check.c xgboost_levels.c xgboost_load.c xgboost_save.c
          cpu/crowns.c cpu/descent.c cpu/descent_avx2.c cpu/descent_avx512.c cpu/draw.c
          cpu/gradients.c cpu/leaves.c cpu/partition.c cpu/route.c cpu/route_avx2.c
          cpu/route_avx512.c cpu/shapley.c cpu/tile.c cpu/traverse.c
  CUDA cuda/features.cu cuda/gradients.cu cuda/kernels.cu cuda/predict.cu cuda/rows.cu
  USES reprotree_split
  LINKS PkgConfig::jansson PkgConfig::libmd)
target_include_directories(reprotree_tree SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})

if(REPROTREE_ORACLE)
  add_subdirectory(oracle)
endif()
