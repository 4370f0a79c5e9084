package io.rocecm.tools;

import static java.lang.ProcessBuilder.Redirect.DISCARD;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.tools.cli.Exit;
import io.rocecm.tools.cli.Interrupt;
import io.rocecm.tools.output.Console;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An {@link Error}, on whichever thread, is one line and status 2. */
class ErrorsTest {
    @Test
    void onTheCommandsOwnThread() {
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        OutputStream failing = new OutputStream() {
            @Override
            public void write(int oneByte) {
                throw new NoClassDefFoundError("Missing");
            }
        };

        assertThat(Rocecm.run(new Console(failing, err), new Interrupt(), "conform", "--list"))
                .isEqualTo(Exit.UNUSABLE);
        assertThat(err.toString(UTF_8)).hasLineCount(1).contains("internal error", "Missing");
    }

    @ParameterizedTest
    @CsvSource({"heap,out of memory", "linkage,UnsatisfiedLinkError", "logged,StackOverflowError"})
    void onAnother(String fault, String text) throws Exception {
        List<String> jvm = List.of("-Xmx32m", "-Dfault=" + fault, Faulty.class.getName());
        try (Launched listener =
                Launched.start(DISCARD, jvm, "listen " + Invocation.freshLoopback() + ":1 --device none")) {
            assertThat(listener.status()).isEqualTo(Exit.UNUSABLE);
            assertThat(listener.restOfErrors())
                    .singleElement()
                    .asString()
                    .startsWith("rocecm: ")
                    .contains(text);
        }
    }

    /** The command, with a thread that fails once it has printed something. */
    static final class Faulty {
        private static final List<long[]> KEPT = new ArrayList<>();

        public static void main(String[] args) {
            new Thread(Faulty::fail).start();
            Main.main(args);
        }

        private static void fail() {
            while (Thread.getAllStackTraces().keySet().stream()
                    .noneMatch(thread -> thread.getName().equals("rocecm-output"))) {
                LockSupport.parkNanos(10_000_000);
            }
            switch (System.getProperty("fault")) {
                case "heap" -> Stream.generate(() -> new long[100]).forEach(KEPT::add);
                case "logged" ->
                    System.getLogger("io.netty")
                            .log(System.Logger.Level.WARNING, "a task failed", new StackOverflowError());
                default -> throw new UnsatisfiedLinkError("missing");
            }
        }
    }
}
