#include "support/deep_stack.hpp"

#include <atomic>
#include <bit>
#include <chrono>
#include <exception>
#include <future>
#include <memory>
#include <new>

#include "support/machine.hpp"

namespace tallynet {

void with_stack_for(std::size_t depth, Context& context,
                    const std::function<void(Context&)>& work) {
  constexpr std::size_t kShallow = 512;
  // Enough for an unoptimised build. Only the part that is used takes memory.
  constexpr std::size_t kBytesPerCall = 4096;
  if (depth <= kShallow) return work(context);

  std::atomic<bool> abandoned = false;
  const Control relay{1, [&](const Progress& now) {
                        if (abandoned) throw std::exception();
                        const char* literal = now.stage.data();  // As `report` was given it.
                        if (now.done > 0) context.report(literal, now.done, now.total);
                      }};
  const auto task = std::make_shared<std::packaged_task<void()>>([&, share = memory_share()] {
    memory_share() = share;
    Context own(relay);
    work(own);
  });
  std::future<void> outcome = task->get_future();
  if (!start_thread([task] { (*task)(); }, std::bit_ceil(depth * kBytesPerCall))) {
    throw std::bad_alloc();
  }
  try {
    while (outcome.wait_for(std::chrono::milliseconds(10)) != std::future_status::ready) {
      context.poll();
    }
  } catch (...) {
    abandoned = true;
    outcome.wait();
    throw;
  }
  outcome.get();
}

}  // namespace tallynet
