# `make verilator` or `make cocotb` runs rocecm against the example design. docs/gateware.md explains it.
BYTES ?= 8
PERIOD_NS ?= 10
FAULT ?=
COMMAND ?= conform 192.0.2.50:7471 --address 192.0.2.1 --queue-pairs 4 --seed 1

ifneq ($(words $(CURDIR)),1)
$(error Verilator and cocotb cannot build in a folder whose path has a space: move rocecm out of '$(CURDIR)')
endif

# The checkout, or the unpacked archive.
ROOT ?= $(abspath ../..)
ROCECM ?= $(firstword $(wildcard $(ROOT)/rocecm $(ROOT)/bin/rocecm))
BUILD ?= target
OUT := $(abspath $(BUILD))/$(BYTES)-$(PERIOD_NS)$(FAULT:%=-%)
SOURCES := cm_listener.v frame_rx.v frame_tx.v
PARAMETERS := BYTES=$(BYTES) PERIOD_NS=$(PERIOD_NS) $(FAULT:%=FAULT_%=1)

# Starts rocecm, runs a bench beside it, and ends with rocecm's status. Both run in the background, where
# Ctrl-C can be passed on at once. The socket is in a folder of its own, since its path must be short.
define with_rocecm
folder=$$(mktemp -d); export SOCKET=$$folder/sim.sock; \
$(ROCECM) $(COMMAND) --via sim:$$SOCKET & rocecm=$$!; \
trap 'kill $$rocecm' INT; \
while kill -0 $$rocecm 2>/dev/null && [ ! -S $$SOCKET ]; do sleep 0.1; done; \
(if [ -S $$SOCKET ]; then $(1); fi; if [ -S $$SOCKET ]; then kill $$rocecm; exit 2; fi) & bench=$$!; \
wait $$rocecm; status=$$?; wait $$bench || status=2; wait; rmdir $$folder; exit $$status
endef

.PHONY: verilator cocotb
.SILENT:

verilator: $(OUT)/Vcm_listener
	$(call with_rocecm,$< $$SOCKET)

$(OUT)/Vcm_listener: $(SOURCES) bench.cpp $(ROOT)/clients/verilator/rocecm_bench.h
	mkdir -p $(OUT)
	verilator --cc --exe --build -j 0 -Wall -MAKEFLAGS OPT_FAST=-O1 --Mdir $(OUT) $(PARAMETERS:%=-G%) $(SOURCES) $(abspath bench.cpp) \
		-CFLAGS '-I$(ROOT)/clients/verilator -DBYTES=$(BYTES) -DPERIOD_NS=$(PERIOD_NS)' >$(OUT)/build.log

# A failed assertion only repeats rocecm's verdict, so the log is shown for other failures.
cocotb:
	mkdir -p $(OUT)
	export PYTHONPATH=$(CURDIR):$(ROOT)/clients/python/src; $(call with_rocecm,\
		COMPILE_ARGS='$(PARAMETERS:%=-Pcm_listener.%)' $(MAKE) -f "$$(cocotb-config --makefiles)/Makefile.sim" \
		SIM=icarus SIM_BUILD=$(OUT) VERILOG_SOURCES='$(SOURCES)' COCOTB_TOPLEVEL=cm_listener COCOTB_TEST_MODULES=bench \
		COCOTB_RESULTS_FILE=$(OUT)/results.xml >$(OUT)/cocotb.log 2>&1 \
		|| grep -q AssertionError $(OUT)/cocotb.log || tail -n 30 $(OUT)/cocotb.log >&2)
