#ifndef TRIMREG_KERNELS_ENGINE_H
#define TRIMREG_KERNELS_ENGINE_H

#include <utility>

#include "kernels/kernels.h"
#include "runtime/context.h"

namespace trimreg {

// What every algorithm is handed: a context, and the kernels chosen for this call.
class Engine : public Context {
 public:
  Engine(ContextOptions options, const Kernels& kernels)
      : Context(std::move(options)), kernels_(&kernels) {}

  [[nodiscard]] const Kernels& kernels() const { return *kernels_; }

 private:
  const Kernels* kernels_;
};

}  // namespace trimreg

#endif
