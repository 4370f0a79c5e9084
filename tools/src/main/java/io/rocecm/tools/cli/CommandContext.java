package io.rocecm.tools.cli;

import io.rocecm.tools.output.Console;

/** What every command is given. */
public class CommandContext {
    public final Console console;
    public final Interrupt interrupt;

    protected CommandContext(Console console, Interrupt interrupt) {
        this.console = console;
        this.interrupt = interrupt;
    }
}
