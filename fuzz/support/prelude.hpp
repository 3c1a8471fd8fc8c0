
// Comes before the C++ kernels, after what comes before those in C.

#include <memory>
#include <span>
#include <stdexcept>
#include <vector>

extern "C" void note(const char *text, size_t length);

static int caught(const std::exception &error) {
  note(error.what(), __builtin_strlen(error.what()));
  return 2;
}

// An array from the driver, for a parameter of any type.
struct Any {
  void *data;
  template <typename T> T *as() const { return static_cast<T *>(data); }
  template <typename T> operator T *() const { return as<T>(); }
};

// The three pointers of a vector whose elements stay where the driver put them, next to its guard pages.
template <typename T> struct Vector {
  T *begin, *end, *capacity;
  Vector() = default;
  Vector(void *data, size_t length) : begin(static_cast<T *>(data)), end(begin + length), capacity(end) {}
  template <typename Element = T> std::vector<Element> &get() {
    static_assert(sizeof(*this) == sizeof(std::vector<Element>));
    return *reinterpret_cast<std::vector<Element> *>(this);
  }
};

// A vector of such vectors, from a table whose entries have lengths only if it is checked.
template <typename T> struct Rows {
  std::vector<Vector<T>> rows;
  __attribute__((noinline, optnone)) Rows(void *table, size_t count, bool checked) : rows(count) {
    for (size_t row = 0; row < count; row++) {
      void **entry = static_cast<void **>(table) + (checked ? 2 * row : row);
      rows[row] = Vector<T>(entry[0], checked ? reinterpret_cast<size_t>(entry[1]) : 0);
    }
  }
  std::vector<std::vector<T>> &all() { return reinterpret_cast<std::vector<std::vector<T>> &>(rows); }
};

// A vector whose elements the driver observes when it ends, also by an exception.
template <typename T> struct Kept : std::vector<T> {
  __attribute__((noinline, optnone)) ~Kept() {
    for (const T &element : *this)
      observe(get(&element, sizeof element));
  }
};
