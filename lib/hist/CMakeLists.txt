add_layer(reprotree_hist
  SOURCES cuts/bucket_map.c cuts/cuts.c cuts/distinct.c cuts/few_keys.c cuts/quantiles.c
          cuts/search.c cuts/select.c cuts/sort.c cuts/sorted_columns.c cuts/weights.c
          bins/bin.c bins/matrix.c
          gradients/gradients.c gradients/kernels.c gradients/cpu/round.c
          histograms/histograms.c histograms/kernels.c histograms/staging.c histograms/cpu/build.c
          histograms/cpu/gather.c histograms/cpu/gather_avx2.c histograms/cpu/slots.c
          histograms/cpu/sparse.c
  CUDA gradients/cuda/round.cu
       histograms/cuda/build.cu histograms/cuda/groups.cu histograms/cuda/kernels.cu
       histograms/cuda/slots.cu
  USES reprosum reprotree_table
  LINKS Threads::Threads)
