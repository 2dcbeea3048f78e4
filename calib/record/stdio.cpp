// Hooks stdio. Streams reach the kernel through a table inside glibc, and not through the symbols that hooks
// interpose on. So the hooks go into that table. That catches every function of stdio, even those inlined
// into the program, and sees the calls that the file system sees.
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "posix.hpp"
#include "process.hpp"

namespace forerun::record {
namespace {

template <Kind Direction>
void transfer(Call& call, FILE* stream) {
  record_transfer(call, Direction, fileno_unlocked(stream));
}

void close_stream(Call& call, FILE* stream) {
  record_close(call, fileno_unlocked(stream));
}

constinit Hook reading{"fread", with_arguments<transfer<Kind::read>>};
constinit Hook writing{"fwrite", with_arguments<transfer<Kind::write>>};
constinit Hook closing{"fclose", with_arguments<close_stream>};

template <Hook& Which>
Word entry(Word stream, Word data, Word size) {
  return Which.enter(__builtin_return_address(0), {stream, data, size});
}

template <Hook& Which>
bool replace(const char* table_name, const char* function) {
  constexpr std::size_t table_size = 21;
  auto** const table = static_cast<void**>(dlsym(RTLD_NEXT, table_name));
  void* const original = dlsym(RTLD_NEXT, function);
  if (table == nullptr || original == nullptr) return false;
  void** const slot = std::find(table, table + table_size, original);
  const auto page_size = sysconf(_SC_PAGESIZE);
  auto* const page = from_word<void*>(std::bit_cast<Word>(slot) / page_size * page_size);
  // The page stays writable: in some builds of glibc it holds other data.
  if (slot == table + table_size || mprotect(page, page_size, PROT_READ | PROT_WRITE) != 0) return false;
  Which.next = std::bit_cast<Function>(original);
  *slot = std::bit_cast<void*>(&entry<Which>);
  return true;
}

}  // namespace

bool hook_stdio() {
  return std::ranges::all_of(std::array{"_IO_file_jumps", "_IO_wfile_jumps"}, [](const char* table) {
    return replace<reading>(table, "_IO_file_read") && replace<writing>(table, "_IO_file_write") &&
           replace<closing>(table, "_IO_file_close");
  });
}

}  // namespace forerun::record
