// Times several builds of a nest in turn, on the same memory. Each line of the input is a request:
//
//     COUNT SYMBOLS ROUNDS M N P ARRAYS, then for each array: TYPE ROWS COLS WRITTEN TABLE
//
// or `load PLAIN PLUGIN`, with two shared libraries. The first symbol is taken from the first, and the others from the
// second. TABLE counts the words in an entry of the table of rows: 0 for a flat array, 1 for pointers, 2 for pointers
// with lengths. The answer is the best seconds of each build, and whether all wrote the same bytes.
#include <dlfcn.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <xmmintrin.h>

enum { PLAIN, PLUGIN, LIBRARIES };
enum { F64, F32, I32, I16, U8, TYPES };
enum {
    MOST_ARRAYS = 5,
    MOST_BUILDS = 16,
    // Address space for each array; only what is used gets pages.
    ROOM = 1 << 27,
    // As malloc would leave between rows.
    ROW_GAP = 16,
    // Repeated calls may drive values towards zero, and subnormal numbers are slow.
    FLUSH_TO_ZERO = 0x8000,
    // A request that takes this long has met an endless loop.
    PATIENCE_SECONDS = 60,
};
// The clock is a system call, so short calls are timed in batches of at least this length.
static const double BATCH_SECONDS = 1e-4;
// A call this long outlasts most disturbances, so it is repeated only while the result is in doubt.
static const double LONG_CALL_SECONDS = 1e-3;
static const double CLEAR_GAIN = 1.15;

static const char *const TYPE_NAMES[TYPES] = {"f64", "f32", "i32", "i16", "u8"};
static const size_t WIDTHS[TYPES] = {8, 4, 4, 2, 1};

// A nest takes its own number of arrays, and maybe narrower sizes. The x86-64 calling convention allows both.
typedef void Nest(long, long, long, void *, void *, void *, void *, void *);

struct array {
    char *data;
    const char *initial; // Null if the nest only reads the array.
    size_t bytes;
};

static struct array arrays[MOST_ARRAYS];
static void *arguments[MOST_ARRAYS];
static long sizes[3];
static int array_count;

static void fail(const char *message) {
    fprintf(stderr, "driver: %s\n", message);
    exit(2);
}

static char *reserve(char **place) {
    if (!*place && !(*place = aligned_alloc(4096, ROOM)))
        fail("out of memory");
    return *place;
}

// Positive values that never change. Each array of a nest has its own, so that two inputs share no cache line.
static char *values(int slot, int type, size_t bytes) {
    static char *pools[MOST_ARRAYS][TYPES];
    static size_t filled[MOST_ARRAYS][TYPES];
    char *pool = reserve(&pools[slot][type]);
    for (size_t *at = &filled[slot][type]; *at * WIDTHS[type] < bytes; ++*at) {
        uint64_t bits = (*at * MOST_ARRAYS + slot + 1) * 0x9e3779b97f4a7c15u;
        bits = ((bits ^ bits >> 31) * 0xbf58476d1ce4e5b9u) >> 11;
        double fraction = 0.25 + 0.75 * (double)(int64_t)bits * 0x1p-53;
        switch (type) {
        case F64: ((double *)pool)[*at] = fraction; break;
        case F32: ((float *)pool)[*at] = (float)fraction; break;
        case I32: ((int32_t *)pool)[*at] = (int32_t)(16 * fraction); break;
        case I16: ((int16_t *)pool)[*at] = (int16_t)(16 * fraction); break;
        default: pool[*at] = (char)(1 + (bits >> 21) % 100);
        }
    }
    return pool;
}

static void read_array(int slot) {
    static char *outputs[MOST_ARRAYS], *tables[MOST_ARRAYS];
    char name[8];
    size_t rows, cols;
    int written, words, type = 0;
    if (scanf("%7s %zu %zu %d %d", name, &rows, &cols, &written, &words) != 5)
        fail("cannot read an array");
    while (strcmp(name, TYPE_NAMES[type]))
        if (++type == TYPES)
            fail("unknown type");
    size_t pitch = cols * WIDTHS[type];
    if (words)
        pitch = (pitch + 2 * ROW_GAP - 1) / ROW_GAP * ROW_GAP;
    // Arrays that start at the same place in a page would stall each other's loads.
    size_t offset = 16 + 832 * (size_t)slot, bytes = (rows * pitch + 31) / 32 * 32;
    if (offset + bytes > ROOM)
        fail("an array is too large");
    char *initial = values(slot, type, offset + bytes) + offset;
    char *data = written ? reserve(&outputs[slot]) + offset : initial;
    arrays[slot] = (struct array){data, written ? initial : NULL, bytes};
    arguments[slot] = words ? reserve(&tables[slot]) : data;
    for (size_t row = 0; words && row < rows; row++) {
        uintptr_t entry[2] = {(uintptr_t)(data + row * pitch), cols};
        memcpy((uintptr_t *)arguments[slot] + row * words, entry, words * sizeof *entry);
    }
}

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

static void reset(void) {
    for (struct array *array = arrays; array < arrays + array_count; array++)
        if (array->initial)
            memcpy(array->data, array->initial, array->bytes);
}

static uint64_t checksum(void) {
    uint64_t lanes[4] = {0};
    for (struct array *array = arrays; array < arrays + array_count; array++)
        for (size_t at = 0; array->initial && at < array->bytes / 8; at += 4)
            for (int lane = 0; lane < 4; lane++) {
                uint64_t mixed = (lanes[lane] ^ ((uint64_t *)array->data)[at + lane]) * 0x9e3779b97f4a7c15u;
                lanes[lane] = mixed ^ mixed >> 29;
            }
    return lanes[0] + 3 * lanes[1] + 5 * lanes[2] + 7 * lanes[3];
}

// The time of one call, from fresh outputs.
static double time_calls(Nest *nest, long calls) {
    reset();
    double start = now();
    for (long call = 0; call < calls; call++)
        nest(sizes[0], sizes[1], sizes[2], arguments[0], arguments[1], arguments[2], arguments[3], arguments[4]);
    return (now() - start) / (double)calls;
}

static void compare(Nest **nests, int builds, int rounds) {
    double best[MOST_BUILDS];
    uint64_t sums[MOST_BUILDS];
    // The plugin goes first, so that cold caches can only count against it.
    for (int build = builds - 1; build >= PLAIN; build--) {
        best[build] = time_calls(nests[build], 1);
        sums[build] = checksum();
    }
    int is_long = best[PLAIN] > LONG_CALL_SECONDS;
    for (int round = 0; round < (is_long ? rounds / 2 : rounds); round++) {
        double fastest = best[PLAIN], slowest = best[PLAIN];
        for (int build = PLUGIN; build < builds; build++)
            fastest = fmin(fastest, best[build]), slowest = fmax(slowest, best[build]);
        if (is_long && builds == LIBRARIES && best[PLAIN] > CLEAR_GAIN * best[PLUGIN])
            break;
        // All make as many calls, since the data, and with it the branches, may change from call to call.
        long calls = 1 + (long)fmin(BATCH_SECONDS / fastest, LONG_CALL_SECONDS / slowest);
        for (int build = builds - 1; build >= PLAIN; build--)
            best[build] = fmin(best[build], time_calls(nests[build], calls));
    }
    int are_equal = 1;
    for (int build = PLAIN; build < builds; build++) {
        printf("%g ", best[build]);
        are_equal &= sums[build] == sums[PLAIN];
    }
    printf("%d\n", are_equal);
    fflush(stdout);
}

int main(void) {
    _mm_setcsr(_mm_getcsr() | FLUSH_TO_ZERO);
    void *libraries[LIBRARIES] = {0};
    char word[64];
    while (scanf("%63s", word) == 1) {
        if (!strcmp(word, "load")) {
            for (int library = PLAIN; library < LIBRARIES; library++)
                if (libraries[library])
                    dlclose(libraries[library]);
            for (int library = PLAIN; library < LIBRARIES; library++)
                if (scanf("%63s", word) != 1 || !(libraries[library] = dlopen(word, RTLD_NOW)))
                    fail(dlerror());
            continue;
        }
        int builds = atoi(word), rounds;
        if (builds < LIBRARIES || builds > MOST_BUILDS)
            fail("cannot time so many builds");
        Nest *nests[MOST_BUILDS];
        for (int build = PLAIN; build < builds; build++)
            if (scanf("%63s", word) != 1 || !(nests[build] = (Nest *)dlsym(libraries[build != PLAIN], word)))
                fail("no such nest");
        if (scanf("%d %ld %ld %ld %d", &rounds, sizes, sizes + 1, sizes + 2, &array_count) != 5 ||
            array_count > MOST_ARRAYS)
            fail("cannot read a request");
        for (int slot = 0; slot < array_count; slot++)
            read_array(slot);
        alarm(PATIENCE_SECONDS);
        compare(nests, builds, rounds);
        alarm(0);
    }
}
