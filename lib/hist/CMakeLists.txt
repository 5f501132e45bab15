add_layer(reprotree_hist
  SOURCES sorting/bucket_map.c sorting/few_keys.c sorting/search.c sorting/sort.c sorting/weights.c
          cuts/cuts.c cuts/distinct.c cuts/quantiles.c cuts/select.c cuts/sorted_columns.c
          bins/bin.c bins/bundles.c bins/count.c bins/matrix.c bins/panels.c
          gradients/gradients.c gradients/kernels.c gradients/cpu/round.c
          histograms/histograms.c histograms/kernels.c histograms/owners.c histograms/packed.c
          histograms/staging.c histograms/cpu/build.c histograms/cpu/bundles.c
          histograms/cpu/deliver.c histograms/cpu/gather.c histograms/cpu/gather_avx2.c
          histograms/cpu/pack.c histograms/cpu/panel.c histograms/cpu/slots.c
  CUDA sorting/cuda/sort.cu cuts/cuda/lists.cu bins/cuda/bin.cu gradients/cuda/round.cu
       histograms/cuda/build.cu histograms/cuda/groups.cu histograms/cuda/kernels.cu
       histograms/cuda/slots.cu
  USES reprosum reprotree_table
  LINKS Threads::Threads)
