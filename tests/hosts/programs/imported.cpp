// With -DCALLEES this is one unit of a program, and without it the other.
#include <coroutine>
#include <cstdio>

struct Task {
  struct promise_type {
    int value = 0;
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() noexcept { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_value(int given) noexcept { value = given; }
    void unhandled_exception() noexcept {}
  };
  std::coroutine_handle<promise_type> handle;
};

#ifdef CALLEES
Task twice(int x) { co_return 2 * x; }

// ThinLTO imports it, but it is too long to be inlined.
void report(int x) {
#pragma unroll
  for (int k = 1; k <= 12; k++)
    std::printf("%d ", x * (2 * k + 1));
}
#else
Task twice(int x);
void report(int x);

__attribute__((noinline)) int finish(Task task) {
  task.handle.resume();
  int value = task.handle.promise().value;
  task.handle.destroy();
  return value;
}

int main(int argc, char **) { report(finish(twice(20 + argc))); }
#endif
