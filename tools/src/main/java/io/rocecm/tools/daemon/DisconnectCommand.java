package io.rocecm.tools.daemon;

import io.rocecm.tools.cli.CommandContext;
import io.rocecm.tools.cli.Exit;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** {@code rocecm disconnect}. */
@Command(name = "disconnect", description = "Make a daemon end one of its connections.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class DisconnectCommand implements Callable<Integer> {
    @ParentCommand
    private CommandContext rocecm;

    @Mixin
    private SocketOption daemon;

    @Parameters(paramLabel = "N", description = "The connection's number, as 'status' shows it.")
    private long number;

    @Override
    public Integer call() throws IOException {
        Map<String, Object> reply = daemon.ask("disconnect", fields -> fields.with("connection", number));
        if ("unknown-connection".equals(reply.get("error"))) {
            rocecm.console.warn(String.valueOf(reply.get("text")));
            return Exit.FAILED;
        }
        SocketOption.requireOk(reply);
        return Exit.DONE;
    }
}
