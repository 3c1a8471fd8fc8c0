CC = clang-22
PLUGIN := $(shell cargo interchange path)
CFLAGS = -O2 -fpass-plugin="$(PLUGIN)"

scale: main.o scale.o
