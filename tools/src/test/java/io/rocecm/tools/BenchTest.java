package io.rocecm.tools;

import static io.rocecm.tools.Invocation.run;
import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.tools.Invocation.Result;
import org.junit.jupiter.api.Test;

class BenchTest {
    private final String address = Invocation.freshLoopback() + ":7471";

    @Test
    void makesExactlyTheCyclesAskedFor() throws Exception {
        Invocation listener = Invocation.start("listen", address, "--quiet", "--device", "none", "--count", "300")
                .awaitOutput("listening");
        Result bench = run("bench", address, "--connections", "300", "--in-flight", "100", "--json");
        assertThat(bench.status()).isZero();
        assertThat(bench.out())
                .singleElement()
                .asString()
                .matches("\\{\"type\":\"summary\",\"connections\":300,\"failed\":0,"
                        + "\"perSecond\":\\d+,\"p50Micros\":\\d+,\"p99Micros\":\\d+}");
        assertThat(listener.result().out()).endsWith("300 established, 0 failed");
    }

    @Test
    void theWarmUpIsNotCountedAndRefusalsAre() throws Exception {
        Invocation listener = Invocation.start("listen", address, "--quiet", "--device", "none")
                .awaitOutput("listening");
        Result warmed = run("bench", address, "--connections", "5", "--warm-up", "50ms");
        Result refused = run("bench", address.replace(":7471", ":1"), "--connections", "50");
        listener.interrupt();
        assertThat(warmed.out().get(0)).startsWith("5 connections, 0 failed");
        assertThat(refused.out().get(0)).startsWith("50 connections, 50 failed, 0 per second");
        assertThat(refused.err()).contains("nothing listens");
        assertThat(refused.status()).isOne();
    }

    @Test
    void silenceStopsItAfterTheFirstCycles() {
        Result bench = run("bench", address, "--timeout", "50ms", "--in-flight", "2");
        assertThat(bench.out().get(0)).startsWith("2 connections, 2 failed");
        assertThat(bench.status()).isOne();
    }
}
