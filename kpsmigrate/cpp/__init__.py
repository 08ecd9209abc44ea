"""Reading C++ and CUDA with no build. Nothing here knows about rules."""
