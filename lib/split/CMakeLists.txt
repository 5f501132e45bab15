add_layer(reprotree_split
  SOURCES divided.c kernels.c splitter.c voting.c
          cpu/device_wide.c cpu/evaluate.c cpu/levels.c cpu/per_segment.c cpu/scan.c cpu/screen.c
          cpu/screen_avx2.c cpu/screen_avx512.c
  CUDA cuda/device_wide.cu cuda/kernels.cu cuda/nodes.cu cuda/per_segment.cu
  USES reprotree_hist)
