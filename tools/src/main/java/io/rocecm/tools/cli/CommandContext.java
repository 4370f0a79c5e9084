package io.rocecm.tools.cli;

import io.rocecm.host.Operator;
import io.rocecm.tools.output.Console;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntUnaryOperator;

/** What every command is given. */
public class CommandContext implements Operator {
    public final Console console;
    public final Interrupt interrupt;

    private IntUnaryOperator atExit = IntUnaryOperator.identity();

    protected CommandContext(Console console, Interrupt interrupt) {
        this.console = console;
        this.interrupt = interrupt;
    }

    /** Shows the hook the command's exit status, which it may replace, once the output has been written. */
    public void atExit(IntUnaryOperator hook) {
        atExit = atExit.andThen(hook);
    }

    protected int exit(int status) {
        return atExit.applyAsInt(status);
    }

    @Override
    public void warn(String text) {
        console.warn(text);
    }

    @Override
    public void writeFailed(String text) {
        console.writeFailed(text);
    }

    @Override
    public void writeHasFailed() {
        console.writeHasFailed();
    }

    @Override
    public CompletableFuture<?> patience() {
        return interrupt.patience();
    }
}
