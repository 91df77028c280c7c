#include "dunlin.h"
