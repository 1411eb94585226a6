// Fails unless the system loads the library that is named, and finds Godot's entry in it.

#ifdef _WIN32
#include <windows.h>

int main(int count, char **arguments) {
  const HMODULE library = count == 2 ? LoadLibraryA(arguments[1]) : NULL;
  return !library || !GetProcAddress(library, "micromach_init");
}
#else
#include <dlfcn.h>
#include <stdio.h>

int main(int count, char **arguments) {
  void *library = count == 2 ? dlopen(arguments[1], RTLD_NOW) : NULL;
  if (library && dlsym(library, "micromach_init")) return 0;
  printf("%s\n", count == 2 ? dlerror() : "usage: opens LIBRARY");
  return 1;
}
#endif
