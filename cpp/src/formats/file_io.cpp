#include "formats/file_io.hpp"

#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

#include "support/machine.hpp"

namespace tallynet::formats {
namespace {

namespace fs = std::filesystem;

/// On Windows, clang's library throws std::length_error if it has to put a path with letters
/// outside the code page into a message. So we write the message and set the path afterwards, and
/// call only those of its functions that do not throw.
void check(std::error_code fault, const char* action, const fs::path& path) {
  if (!fault) return;
  const fs::filesystem_error error(action + (" " + utf8_of(path)), fs::path(), fault);
  const_cast<fs::path&>(error.path1()) = path;  // NOLINT(*-const-cast)
  throw fs::filesystem_error(error);
}

void check(bool succeeded, const char* action, const fs::path& path) {
  if (!succeeded) check(std::error_code(errno, std::generic_category()), action, path);
}

/// Follows links, also one to a file that does not exist yet.
fs::path final_target(const fs::path& path) {
  std::error_code fault;
  for (fs::path target = fs::absolute(path, fault); !fault;) {
    target = fs::weakly_canonical(target, fault);
    if (fault) break;
    if (!fs::is_symlink(target, fault)) return target;
    target = target.parent_path() / fs::read_symlink(target, fault);
  }
  check(fault, "cannot write", path);
  return {};
}

}  // namespace

std::string utf8_of(const fs::path& path) {
  const std::u8string name = path.u8string();
  return {name.begin(), name.end()};
}

fs::path path_named(std::string_view name) { return std::u8string(name.begin(), name.end()); }

std::string read_file(const fs::path& path) {
  const std::unique_ptr<std::FILE, CloseFile> file(open_file(path, "rb"));
  check(file != nullptr, "cannot open", path);
  std::error_code fault;
  const auto size = fs::file_size(path, fault);
  check(fault, "cannot read", path);
  std::string text(size, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  check(std::ferror(file.get()) == 0, "cannot read", path);
  return text;
}

Draft::Draft(fs::path path) : path_(std::move(path)) {
  std::error_code missing;
  // The rename would put a file in the place of a device or a pipe.
  if (utf8_of(path_).find('\0') != std::string::npos || fs::is_other(path_, missing)) {
    check(std::make_error_code(std::errc::invalid_argument),
          "cannot replace what is not a regular file:", path_);
  }
  target_ = final_target(path_);
  std::random_device random;
  const std::string number = std::to_string(random()) + std::to_string(random());
  const fs::path draft = target_.parent_path() / (".tallynet-" + number + ".tmp");
  file_.reset(open_file(draft, "wbx"));
  check(file_ != nullptr, "cannot write", path_);
  draft_ = draft;
  // A private file must not be readable by others while it is written. Some file systems have no
  // permissions to set.
  const fs::file_status old = fs::status(target_, missing);
  if (!missing) fs::permissions(draft_, old.permissions(), missing);
}

void Draft::write(std::string_view text) {
  check(std::fwrite(text.data(), 1, text.size(), file_.get()) == text.size(), "cannot write",
        path_);
}

int Draft::descriptor() const { return descriptor_of(file_.get()); }

void Draft::commit() {
  check(flush_to_disk(file_.get()), "cannot write", path_);
  file_.reset();
  std::error_code fault;
  fs::rename(draft_, target_, fault);
  check(fault, "cannot write", path_);
  draft_.clear();
}

void Draft::discard() noexcept {
  file_.reset();
  if (draft_.empty()) return;
  std::error_code ignored;
  // Windows does not remove a read-only file.
  fs::permissions(draft_, fs::perms::owner_write, fs::perm_options::add, ignored);
  fs::remove(draft_, ignored);
  draft_.clear();
}

}  // namespace tallynet::formats
