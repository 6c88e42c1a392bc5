#include "formats/file_io.hpp"

#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>

#if __has_include(<unistd.h>)
#include <unistd.h>
#endif

namespace tallynet::formats {
namespace {

namespace fs = std::filesystem;

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

void check(bool succeeded, const char* action, const fs::path& path) {
  if (succeeded) return;
  const std::error_code cause(errno, std::generic_category());
  throw fs::filesystem_error(action, path, cause);
}

}  // namespace

std::string read_file(const fs::path& path) {
  const File file(std::fopen(path.string().c_str(), "rb"));
  check(file != nullptr, "cannot open", path);
  std::string text(fs::file_size(path), '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  check(std::ferror(file.get()) == 0, "cannot read", path);
  return text;
}

void replace_file(const fs::path& path, const std::function<void(const TextSink&)>& produce) {
  const fs::path target = fs::weakly_canonical(path);
  if (fs::is_other(target)) {  // The rename would put a file in the place of a device or a pipe.
    throw fs::filesystem_error("cannot replace what is not a regular file", path,
                               std::make_error_code(std::errc::invalid_argument));
  }
  const fs::path draft =
      target.parent_path() / (".tallynet-" + std::to_string(std::random_device()()) + ".tmp");
  File file(std::fopen(draft.string().c_str(), "wbx"));
  check(file != nullptr, "cannot write", path);
  try {
    if (fs::exists(target)) fs::permissions(draft, fs::status(target).permissions());
    produce([&](std::string_view text) {
      check(std::fwrite(text.data(), 1, text.size(), file.get()) == text.size(), "cannot write",
            path);
    });
    check(std::fflush(file.get()) == 0, "cannot write", path);
#if __has_include(<unistd.h>)
    check(fsync(fileno(file.get())) == 0, "cannot write", path);
#endif
    file.reset();
    fs::rename(draft, target);
  } catch (...) {
    file.reset();
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw;
  }
}

}  // namespace tallynet::formats
