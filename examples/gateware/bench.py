"""Attaches the example to rocecm, in cocotb. The Makefile sets SOCKET."""

import os
from typing import Any

import cocotb
from cocotb.clock import Clock
from rocecm.cocotb import Bench, Stream


@cocotb.test()
async def rocecm_is_content(dut: Any) -> None:
    Clock(dut.clk, int(dut.PERIOD_NS.value), "ns", impl="gpi").start()
    bench = Bench(dut.clk, Stream(dut, "rx_"), Stream(dut, "tx_"), reset=dut.rst, stall=0.25)
    assert await bench.run(os.environ["SOCKET"]) == 0
