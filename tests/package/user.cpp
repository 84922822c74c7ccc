// A C++ program outside the tree: prints the name of each event. Usage: user TRACE
#include <iostream>
#include <memory>
#include <tsdl/tsdl.h>

// The library has internal functions of these names, which a static link must not see.
extern "C" {
int codec_unpack, error_set, type_seal;
}

int main(int argc, char **argv)
{
	tsdl_error *error = nullptr;
	std::unique_ptr<tsdl_reader, decltype(&tsdl_reader_free)> reader(
		tsdl_reader_open(argv[argc - 1], nullptr, &error), tsdl_reader_free);

	while (const tsdl_event *event = reader ? tsdl_reader_next(reader.get(), &error) : nullptr)
		std::cout << tsdl_event_name(event) << '\n';
	if (!error)
		return 0;
	std::cerr << tsdl_error_message(error) << '\n';
	tsdl_error_free(error);
	return 1;
}
