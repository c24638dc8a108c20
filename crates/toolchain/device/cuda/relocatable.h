// Added to the host code of a file that is compiled with -rdc=true. Before any file of an executable or a library is
// registered, the runtime learns where the device code of them all is.
#pragma once

extern "C" {
extern char __start_wl_linked[] __attribute__((visibility("hidden")));
extern char __stop_wl_linked[] __attribute__((visibility("hidden")));
void __warploomRegisterLinkedSection(const void *start, const void *end);
}

__attribute__((constructor(100))) static void __wl_register_linked() {
  __warploomRegisterLinkedSection(__start_wl_linked, __stop_wl_linked);
}
