CC = loop-interchange launch clang-22
CFLAGS = -O2

scale: main.o scale.o
