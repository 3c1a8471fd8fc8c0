// Runs one function of a C or C++ program on one input, and prints its result and its memory.
//
// `program FUNCTION` lists the inputs of a function, and `program FUNCTION INPUT` runs one.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SIZES "large tiny one no-rows no-columns "
#define FLAT SIZES "overlap "
#define PITCHED FLAT "small-pitch zero-pitch negative-pitch "
#define ROWS SIZES "shuffled-100 shuffled-50000 "
#define WRITTEN_ROWS ROWS "repeated-row overlapping-rows "

// The volatile pointer keeps the function from being inlined or specialised for its arguments.
#define CALL(inputs, function, use, ...)                                                                               \
    if (chosen(#function, inputs)) {                                                                                   \
        __typeof__(function) *volatile kernel = function;                                                              \
        use(kernel(__VA_ARGS__));                                                                                      \
    }
#define RUN(inputs, function, ...) CALL(inputs, function, (void), __VA_ARGS__)
#define RUN_AND_PRINT(inputs, function, ...) CALL(inputs, function, print_result, __VA_ARGS__)
// Runs a form alone, with an accumulator, or with triangular bounds.
#define RUN_THREE(inputs, function, ...)                                                                               \
    RUN(inputs, function, __VA_ARGS__)                                                                                 \
    RUN(inputs, function##_sum, __VA_ARGS__)                                                                           \
    RUN(inputs, function##_triangle, __VA_ARGS__)

struct input {
    int rows, cols, pitch;
    // Each has room for eight doubles for every element, and may be read as doubles, floats or integers.
    void *a, *b, *out;
    // Tables of rows within `a` and `out`. They are null when no element exists.
    double **a_rows, **out_rows;
};

static const char *function_name, *input_name;
static uint64_t *memory;
static size_t memory_words;

static inline int is(const char *name) { return input_name && strcmp(input_name, name) == 0; }
static inline int shuffled(void) { return is("shuffled-100") || is("shuffled-50000"); }
static inline int smaller(int a, int b) { return a < b ? a : b; }
static inline void print_result(double value) { printf("result %a\n", value); }

static inline uint64_t next_random(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return state ^ state >> 32;
}

static inline int chosen(const char *function, const char *inputs) {
    if (strcmp(function, function_name) != 0)
        return 0;
    if (input_name)
        return 1;
    puts(inputs);
    exit(0);
}

static inline double **row_table(const struct input *in, void *first) {
    if (in->rows == 0 || in->cols == 0)
        return NULL;
    double **rows = (double **)malloc(in->rows * sizeof *rows);
    for (size_t i = 0; i < (size_t)in->rows; i++)
        rows[i] = (double *)first + (is("packed-triangle") ? i * (i + 1) / 2 : i * in->cols);
    for (int i = 1; shuffled() && i < in->rows; i++) {
        size_t other = next_random() % (i + 1);
        double *row = rows[i];
        rows[i] = rows[other];
        rows[other] = row;
    }
    return rows;
}

static inline struct input read_input(int argc, char **argv) {
    function_name = argc > 1 ? argv[1] : "";
    input_name = argc > 2 ? argv[2] : NULL;

    struct input in;
    in.rows = is("tiny") ? 5 : is("one") ? 1 : is("no-rows") ? 0 : is("shuffled-100") ? 100 : 131;
    in.cols = is("tiny") ? 4 : is("one") ? 1 : is("no-columns") ? 0 : 97;
    size_t block = 8 * 131 * 100;
    if (is("shuffled-50000")) {
        in.rows = 50000;
        in.cols = 72;
        block = (size_t)in.rows * in.cols;
    }
    in.pitch = is("small-pitch") ? in.cols / 2 : is("zero-pitch") ? 0 : is("negative-pitch") ? -3 : in.cols + 3;

    // The exponent bits are such that each word is a modest double, and each half of it a modest float.
    memory_words = 3 * block;
    memory = (uint64_t *)malloc(memory_words * sizeof *memory);
    for (size_t n = 0; n < memory_words; n++)
        memory[n] = (next_random() & 0x803fffff803fffffu) | 0x3fc000003fc00000u;
    in.a = memory;
    in.out = is("overlap") ? memory + in.cols + 1 : memory + block;
    in.b = is("overlap") ? memory : memory + 2 * block;

    in.a_rows = row_table(&in, in.a);
    in.out_rows = row_table(&in, in.out);
    if (is("repeated-row"))
        in.out_rows[90] = in.out_rows[70];
    if (is("overlapping-rows"))
        in.out_rows[90] = in.out_rows[70] + 5;
    if (is("shared-row"))
        in.out_rows[90] = in.a_rows[70] + 5;
    return in;
}

static inline void print_digest(const void *data, size_t words) {
    uint64_t digest = 0xcbf29ce484222325u;
    for (size_t n = 0; n < words; n++) {
        uint64_t word;
        memcpy(&word, (const char *)data + n * sizeof word, sizeof word);
        digest = (digest ^ word) * 0x9e3779b97f4a7c15u;
        digest ^= digest >> 29;
    }
    printf("memory %016llx\n", (unsigned long long)digest);
}

// Returns the program's exit status.
static inline int print_memory(void) {
    print_digest(memory, memory_words);
    return input_name ? 0 : 1;
}
