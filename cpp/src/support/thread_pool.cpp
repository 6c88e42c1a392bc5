#include "support/thread_pool.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "support/machine.hpp"

namespace tallynet {
namespace {

/// The address space that a thread takes: its stack, and 64 MiB that glibc's malloc reserves.
constexpr double kThreadBytes = kStackBytes + (64 << 20);

thread_local const Job* this_threads_job = nullptr;

/// Counts this thread as one that is looking for work.
struct Idling {
  Idling() { ++threads; }
  ~Idling() { --threads; }
  Idling(const Idling&) = delete;
  Idling& operator=(const Idling&) = delete;

  alignas(64) static inline std::atomic<int> threads = 0;
};

/// Loops often follow each other within microseconds, sooner than a sleeping thread wakes.
template <class Ready>
bool spin_until(Ready ready) {
  if (ready()) return true;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
  while (!ready()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::yield();
  }
  return true;
}

void work_on(const Job& job, int worker) {
  const Job* const before = std::exchange(this_threads_job, &job);
  job.work(worker);
  this_threads_job = before;
}

bool is_inside(const Job& job, const Job& outer) {
  return job.outer != nullptr && (job.outer == &outer || is_inside(*job.outer, outer));
}

class Pool {
 public:
  [[nodiscard]] bool belongs_to_this_process() const { return owner_ == process_id(); }

  void run(const Job& job, const std::function<void()>& while_waiting) {
    Offer offer{job, job.threads <= usable_cores() ? current_core() : -1};
    {
      const Lock lock = take_lock();
      grow(job.threads);
      offers_.push_back(&offer);
    }
    ++offers_made_;
    offered_.notify_all();
    offered_or_done_.notify_all();
    work_on(job, 0);

    Lock lock = take_lock();
    std::erase(offers_, &offer);
    // Any other job could keep this thread long after its own has ended.
    const auto is_part = [&](const Job& other) { return is_inside(other, job); };
    const auto all_done = [&] { return offer.helpers == 0; };
    while (!all_done()) {
      if (Offer* const inner = find_offer(is_part)) {
        help(*inner, lock, false);
        continue;
      }
      const Idling idling;
      const auto look = [&] {
        while_waiting();
        return all_done();
      };
      if (spin_for_offer(lock, look)) continue;
      offered_or_done_.wait_for(lock, std::chrono::milliseconds(10),
                                [&] { return all_done() || find_offer(is_part) != nullptr; });
    }
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  /// A job that is open to helpers. It changes only under the lock.
  struct Offer {
    const Job& job;
    int core;  ///< Of the thread that made it, if the others can all have cores of their own.
    int next_worker = 1;
    std::atomic<int> helpers = 0;  ///< At work now.
  };

  /// The lock is held so briefly that sleeping on it would take far longer than the wait.
  Lock take_lock() {
    Lock lock(mutex_, std::defer_lock);
    if (!spin_until([&] { return lock.try_lock(); })) lock.lock();
    return lock;
  }

  template <class Suits>
  Offer* find_offer(Suits suits) const {
    const auto found = std::ranges::find_if(offers_, [&](const Offer* offer) {
      return offer->next_worker < offer->job.workers && suits(offer->job);
    });
    return found == offers_.end() ? nullptr : *found;
  }

  /// Lets go of the lock for a short wait. True if a new offer came, or `done` did.
  template <class Done>
  bool spin_for_offer(Lock& lock, Done done) {
    const std::uint64_t seen = offers_made_;
    lock.unlock();
    const bool came = spin_until([&] { return done() || offers_made_ != seen; });
    lock = take_lock();
    return came;
  }

  void help(Offer& offer, Lock& lock, bool may_change_core) {
    const int worker = offer.next_worker++;
    ++offer.helpers;
    lock.unlock();
    // In a virtual machine Linux often wakes a thread on its waker's core, and leaves it there.
    if (may_change_core) leave_core(offer.core);
    work_on(offer.job, worker);
    lock = take_lock();
    offer.next_worker = offer.job.workers;  // No task is left for a further helper.
    if (--offer.helpers == 0) offered_or_done_.notify_all();
  }

  void grow(int threads) {
    try {
      // Under `ulimit -v` the threads get a quarter of what is left, since a query may plan on
      // half.
      for (; size_ < threads && 4 * kThreadBytes * size_ <= free_address_space(); ++size_) {
        if (!start_thread([this, number = size_] { serve(number); })) return;
        while (ready_ < size_) std::this_thread::yield();
      }
    } catch (const std::exception&) {
      return;  // The threads that exist take all the tasks.
    }
  }

  void serve(int number) {
    claim_thread_storage();
    ++ready_;
    const auto may_join = [&](const Job& job) { return number < job.threads; };
    for (Lock lock = take_lock();;) {
      if (Offer* const offer = find_offer(may_join)) {
        help(*offer, lock, true);
        continue;
      }
      const Idling idling;
      if (spin_for_offer(lock, [] { return false; })) continue;
      // Being woken ends the sleep even if the job is over by then, since more tend to follow.
      if (find_offer(may_join) == nullptr) offered_.wait(lock);
    }
  }

  long owner_ = process_id();
  std::atomic<std::uint64_t> offers_made_ = 0;
  std::atomic<int> ready_ = 0;  ///< Threads that have claimed their storage.
  std::mutex mutex_;
  std::condition_variable offered_;          ///< For the pool's threads.
  std::condition_variable offered_or_done_;  ///< For threads that wait for their helpers.
  std::vector<Offer*> offers_;
  int size_ = 1;
};

/// A forked child has none of its parent's threads, so it starts a pool of its own.
/// Pools are never destroyed: their threads sleep until the process ends.
Pool& current_pool() {
  static std::atomic<Pool*> shared = nullptr;
  Pool* pool = shared.load();
  if (pool != nullptr && pool->belongs_to_this_process()) return *pool;
  auto* fresh = new Pool();
  if (shared.compare_exchange_strong(pool, fresh)) return *fresh;
  delete fresh;
  return *pool;
}

}  // namespace

void claim_thread_storage() {
  [[maybe_unused]] const volatile int ours = memory_share().tasks;
  [[maybe_unused]] const volatile bool runtimes = std::current_exception() != nullptr;
}

const Job* current_job() { return this_threads_job; }

bool help_is_likely() {
  // The first job of a call may have to start the threads.
  return this_threads_job == nullptr || Idling::threads.load(std::memory_order_relaxed) > 0;
}

void run_on_pool(const Job& job, const std::function<void()>& while_waiting) {
  current_pool().run(job, while_waiting);
}

}  // namespace tallynet
