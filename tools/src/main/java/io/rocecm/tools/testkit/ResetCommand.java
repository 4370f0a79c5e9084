package io.rocecm.tools.testkit;

import io.rocecm.testkit.conform.PeerReset;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** {@code --reset COMMAND}: a shell command, which a signal to rocecm cuts short. */
record ResetCommand(String command, CompletableFuture<?> interrupt) implements PeerReset {
    @Override
    public void reset() throws IOException {
        // Standard output is for the results, which may be JSON.
        Process shell = new ProcessBuilder("/bin/sh", "-c", "exec >&2 </dev/null; " + command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        CompletableFuture.anyOf(shell.onExit(), interrupt).join();
        if (shell.isAlive()) {
            shell.descendants().forEach(ProcessHandle::destroy);
            shell.destroy();
        } else if (shell.exitValue() != 0 && !interrupt.isDone()) {
            throw new IOException("'" + command + "' ended with status " + shell.exitValue());
        }
    }
}
