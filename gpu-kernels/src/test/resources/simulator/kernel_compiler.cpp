#include "kernel_compiler.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cctype>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "image.h"
#include "status.h"

namespace sim {
namespace {

using Strings = std::vector<std::string>;

Strings compilerFlags(const CompileOptions& options) {
  Strings flags = {
      "-std=c++17", "-O1", "-pipe", "-shared", "-fPIC", "-fvisibility=hidden", "-nostdinc",
      "-nostdlib", "-Wl,-z,defs", "-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics",
      "-fno-stack-protector", "-fno-strict-aliasing", "-fno-math-errno",
      // A kernel may have the name of a function in the C library.
      "-Wl,-Bsymbolic",
      // Leaves .bss to the __shared__ variables.
      "-fno-zero-initialized-in-bss",
      // NVRTC rejects the first; the others would wreck a fiber's stack.
      "-Werror=vla", "-Werror=return-type", "-Werror=frame-larger-than=131072",
      // Calls the hooks in kernel_checks.h.
      "-fsanitize=kernel-address,bounds,integer-divide-by-zero",
      "--param=asan-instrumentation-with-call-threshold=0",
      format("-D__CUDA_ARCH__=%d0", options.architecture), "-D__CUDACC__", "-D__CUDACC_RTC__"};
  // NVRTC fuses by default, which changes the last bit of a result.
  if (options.fusesMultiplyAdd && __builtin_cpu_supports("fma")) {
    flags.insert(flags.end(), {"-mfma", "-ffp-contract=fast", "-O2", "-fno-tree-vectorize",
                               "-fno-tree-loop-distribute-patterns"});
  }
  flags.insert(flags.end(), options.macroFlags.begin(), options.macroFlags.end());
  return flags;
}

bool isWordCharacter(unsigned char character) {
  return std::isalnum(character) || character == '_';
}

// Words and single punctuation marks, without comments.
Strings tokenize(const std::string& source) {
  Strings tokens;
  for (std::size_t at = 0; at < source.size();) {
    std::size_t end = at + 1;
    if (source.compare(at, 2, "//") == 0) {
      end = source.find('\n', at);
    } else if (source.compare(at, 2, "/*") == 0) {
      end = std::min(source.find("*/", at + 2), source.size()) + 2;
    } else if (!std::isspace(static_cast<unsigned char>(source[at]))) {
      while (isWordCharacter(source[at]) && isWordCharacter(source[end])) end++;
      tokens.push_back(source.substr(at, end - at));
    }
    at = end;
  }
  return tokens;
}

// Returns the text inside the parentheses that open at `at`, and leaves `at` on the closing one.
std::string parenthesized(const Strings& tokens, std::size_t& at) {
  std::string text;
  for (int depth = 1; ++at < tokens.size(); text += tokens[at]) {
    depth += (tokens[at] == "(") - (tokens[at] == ")");
    if (depth == 0) break;
  }
  return text;
}

// One SIM_EXPORT_KERNEL line for each __global__ function that the source defines.
std::string kernelExports(const std::string& source) {
  Strings tokens = tokenize(source);
  std::string exports;
  std::string launchBounds;
  bool isKernel = false;
  for (std::size_t at = 0; at + 1 < tokens.size(); at++) {
    if (tokens[at] == "__global__") {
      isKernel = true;
    } else if (tokens[at] == "__launch_bounds__") {
      launchBounds = parenthesized(tokens, ++at);
    } else if (isKernel && tokens[at + 1] == "(") {
      std::string name = tokens[at];
      parenthesized(tokens, ++at);
      if (at + 1 < tokens.size() && tokens[at + 1] == "{") {
        exports += "SIM_EXPORT_KERNEL(" + name + ", " + launchBounds + ")\n";
      }
      isKernel = false;
      launchBounds.clear();
    }
  }
  return exports;
}

// The prelude needs no part in the key, since the cache is in a folder named by its hash.
std::string cacheKey(const std::string& source, const Strings& flags) {
  std::string content = source;
  for (const std::string& flag : flags) content += '\0' + flag;
  return format("%0*zx", kKernelKeyLength, std::hash<std::string>()(content));
}

bool writeFile(const std::string& path, const std::string& text) {
  std::FILE* file = std::fopen(path.c_str(), "we");
  if (file == nullptr) return false;
  bool written = std::fwrite(text.data(), 1, text.size(), file) == text.size();
  return std::fclose(file) == 0 && written;
}

std::string readFile(const std::string& path) {
  std::string text;
  if (std::FILE* file = std::fopen(path.c_str(), "re")) {
    for (int next; (next = std::fgetc(file)) != EOF;) text += static_cast<char>(next);
    std::fclose(file);
  }
  return text;
}

bool runCommand(Strings command, const std::string& logPath) {
  std::vector<char*> arguments;
  for (std::string& argument : command) arguments.push_back(argument.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, logPath.c_str(), O_WRONLY | O_CREAT,
                                   0600);
  pid_t child = 0;
  int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    writeFile(logPath, format("cannot run %s: %s", arguments[0], std::strerror(error)));
    return false;
  }
  int status = -1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return status == 0;
}

}  // namespace

Compilation compileKernels(const std::string& name, const std::string& source,
                           const CompileOptions& options) {
  Strings command = compilerFlags(options);
  std::string key = cacheKey(source, command);
  std::string cached = kernelLibraryPath(key);
  if (access(cached.c_str(), R_OK) == 0) return {key, ""};

  // Built aside and renamed, so that nobody loads half a library.
  std::string scratch = cached + ".XXXXXX";
  if (mkdtemp(scratch.data()) == nullptr) return {"", "cannot create " + scratch};
  std::string input = scratch + "/module.cpp";
  std::string output = scratch + "/module.so";
  std::string logPath = scratch + "/log";
  command.insert(command.begin(), {"c++", "-include", homeFolder() + "/sources/kernel_prelude.h"});
  command.insert(command.end(), {input, "-o", output, "-lm", "-lc"});

  std::string text = "#line 1 \"" + name + "\"\n" + source + "\n" + kernelExports(source);
  bool built = writeFile(input, text) && runCommand(command, logPath) &&
               std::rename(output.c_str(), cached.c_str()) == 0;
  Compilation result = built ? Compilation{key, ""} : Compilation{"", readFile(logPath)};
  for (const std::string& path : {input, output, logPath, scratch}) std::remove(path.c_str());
  return result;
}

}  // namespace sim
