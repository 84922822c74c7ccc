#include "strings/quote.h"
