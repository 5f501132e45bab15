add_layer(reprotree_mpi SOURCES operations.c run.c team.c USES reprotree_runtime MPI::MPI_C)
