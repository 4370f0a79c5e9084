package io.rocecm.tools.cli;

import io.rocecm.host.Operator;
import io.rocecm.tools.output.Console;
import java.util.concurrent.CompletableFuture;

/** What every command is given. */
public class CommandContext implements Operator {
    public final Console console;
    public final Interrupt interrupt;

    protected CommandContext(Console console, Interrupt interrupt) {
        this.console = console;
        this.interrupt = interrupt;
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
    public CompletableFuture<?> patience() {
        return interrupt.patience();
    }
}
