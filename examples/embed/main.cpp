// Runs a query over the sources that follow it: embed QUERY [NAME ADDRESS]...

#include <iostream>
#include <weft/engine.hpp>

int main(int argc, char** argv) {
  if (argc % 2 != 0) {
    std::cerr << "usage: embed QUERY [NAME ADDRESS]...\n";
    return 2;
  }
  try {
    weft::Engine engine;
    for (int i = 2; i < argc; i += 2) engine.attach(argv[i], argv[i + 1]);
    engine.run(argv[1], {.write = [](std::string_view text) { std::cout << text; }});
    return 0;
  } catch (const weft::Error& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
  }
}
