"""Serves one command, and then replays the writes that it has saved."""

import os
from collections.abc import Callable
from typing import Any

import cocotb
from cocotb.clock import Clock
from rocecm.cocotb import AxiLite, Bench, BenchError, Stream


def refuses_a_misspelt_port(attach: Callable[[], object], name: str) -> None:
    try:
        attach()
    except BenchError as error:
        if str(error).startswith(f"{name}= names no port"):
            return
    raise AssertionError(f"{name}= was not refused")


@cocotb.test()
async def serves_and_replays(dut: Any) -> None:
    refuses_a_misspelt_port(lambda: Stream(dut, "rx_", tkep=dut.clk), "tkep")
    refuses_a_misspelt_port(lambda: AxiLite(dut, "s_", dut.clk, bres=dut.clk), "bres")
    Clock(dut.clk, 1, "us").start()
    registers = AxiLite(dut, "s_", dut.clk)
    bench = Bench(dut.clk, Stream(dut, "rx_"), Stream(dut, "tx_"), reset_n=dut.rst_n, registers=registers, stall=0.5)
    assert await bench.run(os.environ["SOCKET"]) == 0
    try:
        await registers.replay(os.environ["SAVED"])
        await registers.write(0x40, 1)
    except BenchError as error:
        print("refused:", error)
