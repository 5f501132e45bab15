set(REPROTREE_VERSION 0.2.0)
set(REPROTREE_ABI_VERSION 0) # in the names of the shared libraries; it changes only if a program would break
