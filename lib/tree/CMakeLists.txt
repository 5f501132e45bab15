add_layer(reprotree_tree
  SOURCES objectives/metrics.c objectives/objectives.c
          settings/peer_names.c settings/setting_table.c settings/settings.c settings/suitability.c
          settings/words.c
          model/constraints.c model/digest.c model/fingerprint.c model/model.c model/outputs.c
          model/vocabulary.c
          data/dataset.c data/mean.c data/responses.c data/row_exchange.c data/row_quantiles.c
          data/synthetic.c
          inputs/colouring.c inputs/column_order.c inputs/counted.c inputs/identity.c
          inputs/inputs.c inputs/level_scores.c inputs/table_hash.c
          loss/callbacks.c loss/class_weights.c loss/noise.c loss/queries.c loss/start.c
          loss/cpu/gradients.c
          metrics/auc.c metrics/measure.c metrics/precision.c metrics/scored_rows.c
          predict/explain.c predict/kernels.c predict/margins.c predict/predict.c
          predict/quadrature.c predict/cpu/descent.c predict/cpu/descent_avx2.c
          predict/cpu/descent_avx512.c predict/cpu/divide.c predict/cpu/rows.c
          predict/cpu/shapley.c predict/cpu/tile.c predict/cpu/traverse.c predict/cpu/tree_tops.c
          grow/grower.c grow/histogram_pool.c grow/input_splits.c grow/kernels.c grow/refit.c
          grow/sampling.c grow/steps.c grow/cpu/draw.c grow/cpu/leaves.c grow/cpu/partition.c
          grow/cpu/route.c grow/cpu/route_avx2.c grow/cpu/route_avx512.c
          train/agreement.c train/cross_validation.c train/folds.c train/prepare.c train/sets.c
          train/stop_vote.c train/stopping.c train/trainer.c
          io/c/export.c io/c/tables.c
          io/common_tree.c io/draw_tree.c io/json_parse.c io/json_text.c io/model_json.c
          io/load/model.c io/load/schema.c io/load/trees.c
          io/model_save.c io/saver.c io/tree_columns.c io/xgboost/check.c
          io/xgboost/export.c io/xgboost/levels.c io/xgboost/load.c io/xgboost/save.c
          check/check.c check/compare.c check/fit.c check/machine.c check/perturb.c check/rebuild.c
          check/record.c check/replay.c check/verify.c
  CUDA inputs/cuda/hashes.cu loss/cuda/gradients.cu metrics/cuda/auc.cu
       predict/cuda/features.cu predict/cuda/predict.cu
       grow/cuda/rows.cu
  USES reprotree_split
  LINKS deps::jansson deps::nettle deps::xxhash)

# The text of an exported model, as the items of an array.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS io/c/model.c.in)
file(READ io/c/model.c.in template HEX)
string(REGEX REPLACE ".." "0x\\0," template ${template})
file(CONFIGURE OUTPUT generated/model_template.inc CONTENT "${template}\n")
target_include_directories(reprotree_tree PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

execute_process(COMMAND git describe --always --dirty WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(commit STREQUAL "")
  set(commit unknown)
endif()
set_property(SOURCE check/machine.c PROPERTY COMPILE_DEFINITIONS REPROTREE_COMMIT="${commit}"
  REPROTREE_BUILD="$<CONFIG> for ${CMAKE_SYSTEM_NAME} ${CMAKE_SYSTEM_PROCESSOR}")

if(REPROTREE_WITH_ORACLE)
  add_subdirectory(check/oracle)
endif()
