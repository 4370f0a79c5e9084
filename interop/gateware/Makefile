# Runs board.v for GatewareIT, which sets BUILD, WORD, SOCKET and SAVED.
ROOT := $(abspath ../..)
SOURCES := board.v $(wildcard $(ROOT)/examples/gateware/*.v)
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wpedantic -Werror
INCLUDES = -I$(ROOT)/clients/verilator -isystem $(BUILD) -isystem $(shell verilator --getenv VERILATOR_ROOT)/include

.PHONY: verilator cocotb
.SILENT:

verilator:
	verilator --cc --exe --build -j 0 -Wall -MAKEFLAGS OPT_FAST=-O0 --Mdir $(BUILD) -GWORD=$(WORD) $(SOURCES) \
		$(abspath board.cpp) -CFLAGS -I$(ROOT)/clients/verilator >/dev/null
	$(CXX) -std=c++14 -fsyntax-only $(WARNINGS) $(INCLUDES) board.cpp
	$(BUILD)/Vboard $(SOCKET) $(SAVED)

cocotb:
	PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=$(CURDIR):$(ROOT)/clients/python/src COMPILE_ARGS=-Pboard.WORD=$(WORD) \
		$(MAKE) -f "$$(cocotb-config --makefiles)/Makefile.sim" SIM=icarus SIM_BUILD=$(BUILD) VERILOG_SOURCES='$(SOURCES)' \
		COCOTB_TOPLEVEL=board COCOTB_TEST_MODULES=board COCOTB_RESULTS_FILE=$(BUILD)/results.xml
