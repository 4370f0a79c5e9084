package io.rocecm.tools;

import static io.rocecm.tools.ServeTest.failureOf;
import static io.rocecm.tools.SocketClient.about;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.fasterxml.jackson.databind.JsonNode;
import io.rocecm.api.Connection;
import io.rocecm.api.EndReason;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever a client does, or fails to do, costs only that client. */
@Timeout(60)
class ServeBadClientsTest {
    private static final String BAD_LINES = """
            bad-json | hello
            bad-json | [1]
            bad-json | {'op':'status','id':1
            bad-json | {'op':'status','id':1} {}
            bad-json | {'op':'status','id':1,'id':2}
            bad-json | {'op':'status','id':1e999999999}
            bad-json | {'op':'status','id':1e99999999999}
            bad-request | {}
            bad-request | {'op':'status'}
            bad-request | {'op':'status','id':'1'}
            bad-request | {'id':1}
            bad-request | {'op':7,'id':1}
            bad-request | {'op':'status','id':1,'colour':'red'}
            unknown-op | {'op':'dance','id':1}
            unknown-op | {'op':'\\ud800\\u001b[2J','id':1}
            bad-request | {'op':'listen','id':1}
            bad-request | {'op':'listen','id':1,'address':'127.0.0.1'}
            bad-request | {'op':'listen','id':1,'address':'localhost:1'}
            bad-request | {'op':'listen','id':1,'address':'HERE:1','backlog':0}
            address-unavailable | {'op':'listen','id':1,'address':'192.0.2.1:1'}
            bad-request | {'op':'connect','id':1,'address':'HERE:1','from':'localhost'}
            bad-request | {'op':'connect','id':1,'address':'HERE:1','privateData':'abc'}
            bad-request | {'op':'connect','id':1,'address':'HERE:1','qpn':1}
            bad-request | {'op':'connect','id':1,'address':'HERE:1','qpn':4294967301}
            bad-request | {'op':'connect','id':1,'address':'HERE:1','qpn':5.5}
            bad-request | {'op':'connect','id':1,'address':'HERE:1','steps':1}
            bad-request | {'op':'connect','id':1,'address':'HERE:1','stepTimeout':9}
            bad-request | {'op':'connect','id':1,'address':'HERE:1','timeout':1e300}
            bad-request | {'op':'connect','id':1,'address':'HERE:1','sendQueue':-32}
            bad-request | {'op':'connect','id':1,'address':'HERE:1','sendQueue':'32'}
            bad-request | {'op':'connect','id':1,'address':'HERE:1','receiveDoorbell':4}
            bad-request | {'op':'disconnect','id':1,'connection':99999999999999999999}
            unknown-connection | {'op':'accept','id':1,'connection':-1}
            """;

    @RegisterExtension
    final Served served = new Served();

    private SocketClient bystander;
    private Served.Pair kept;

    private void start(String options) throws Exception {
        served.start(options);
        bystander = served.listener(1000);
        kept = served.establish(bystander, 1000, "");
    }

    private void assertNobodyElseSuffered() throws IOException {
        served.establish(bystander, 1000, "");
        assertThat(kept.theirs().isEstablished()).isTrue();
    }

    @Test
    void aBadRequestGetsAnErrorAndTheClientStays() throws Exception {
        start("");
        SocketClient client = served.client();
        for (String row : BAD_LINES.replace("HERE", served.host).lines().toList()) {
            client.write(row.substring(row.indexOf('|') + 2) + "\n");
            JsonNode reply = client.read();
            assertThat(reply.path("error").asText()).as(row).isEqualTo(row.substring(0, row.indexOf(' ')));
            assertThat(reply.get("ok").asBoolean()).isFalse();
        }
        client.write("{'op':'status','id':1,'x':" + "[".repeat(20_000) + "\n");
        assertThat(client.read().get("error").asText()).isEqualTo("bad-json");
        Random random = new Random(1);
        for (int i = 0; i < 300; i++) {
            byte[] junk = new byte[60];
            for (int at = 0; at < junk.length; at++) {
                junk[at] = (byte) (random.nextInt(4) == 0 ? 0 : random.nextInt(11, 256));
            }
            client.write(junk);
            client.write("\n");
            assertThat(client.read().get("error").asText()).isEqualTo("bad-json");
        }
        client.assertNoEvent();
        assertNobodyElseSuffered();
    }

    @Test
    void linesMayBeSplitPaddedAndUnfinished() throws Exception {
        served.start("");
        SocketClient client = served.client();
        for (char each : "\uFEFF {'op':'status','id':-7,'all':null}\r\n\r\n\n".toCharArray()) {
            client.write(String.valueOf(each));
        }
        client.write("{'op':'status','id':18446744073709551615}");
        client.channel.shutdownOutput();

        assertThat(client.read().get("id").asText()).isEqualTo("-7");
        assertThat(client.read().get("id").asText()).isEqualTo("18446744073709551615");
        assertThat(client.read()).isNull();
    }

    @Test
    void aLinePastTheLimitEndsItsClient() throws Exception {
        start("");
        SocketClient client = served.listener(7471);
        Served.Pair lost = served.establish(client, 7471, "");
        client.write("%-65536s\n".formatted("{'op':'status','id':5}"));
        assertThat(client.read().get("ok").asBoolean()).isTrue();

        client.write(" ".repeat(65_537));
        assertThat(client.read().get("error").asText()).isEqualTo("line-too-long");
        assertThat(client.read()).isNull();
        assertThat(lost.theirs().ended().join().reason()).isEqualTo(EndReason.PEER_DISCONNECTED);
        assertNobodyElseSuffered();
    }

    @Test
    void aClientThatStopsReadingIsDropped() throws Exception {
        start("");
        SocketClient client = served.listener(7471);
        Served.Pair lost = served.establish(client, 7471, "");
        String questions = "{'op':'status','id':1}\n".repeat(2000);
        client.write(questions);
        assertNobodyElseSuffered();

        assertThatIOException().isThrownBy(() -> {
            while (true) {
                client.write(questions);
            }
        });
        assertThat(lost.theirs().ended().join().reason()).isEqualTo(EndReason.PEER_DISCONNECTED);
        served.daemon.awaitOutput("client 2 has left: it has left 4 MiB unread");
        assertNobodyElseSuffered();
    }

    @Test
    void aClientThatReadsLateMissesNothing() throws Exception {
        served.start("");
        SocketClient client = served.client();
        for (int id = 0; id < 10_000; id++) {
            client.write("{'op':'status','id':" + id + "}\n");
        }
        for (int id = 0; id < 10_000; id++) {
            assertThat(client.read().get("id").asInt()).isEqualTo(id);
        }
    }

    @Test
    void oneReplyMayBeLargerThanWhatMayBeLeftUnread() throws Exception {
        served.start("");
        for (int owner = 0; owner < 6; owner++) {
            SocketClient client = served.client();
            // Escaped, this name adds 768 bytes to each listener's entry.
            client.ok("name", "'name':'" + Character.toString(0x1F600 + owner).repeat(64) + "'");
            for (int port = 1; port <= 1000; port++) {
                client.ok("listen", "'address':'" + served.host + ":" + (owner * 1000 + port) + "'");
            }
        }
        SocketClient asker = served.client();
        asker.write("{'op':'status','id':1,'all':true}\n{'op':'status','id':2}\n");

        assertThat(asker.read()).as("the daemon hung up").isNotNull();
        assertThat(asker.read().get("id").asInt()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "--device none"})
    void aPrepareThatNeverEndsFailsItsConnection(String options) throws Exception {
        start(options);
        SocketClient client = served.listener(7471);
        CompletableFuture<Connection> call = served.call(7471);
        client.ok("accept", about(client.next("request")) + ",'steps':true,'stepTimeout':0.2");
        client.next("prepare");
        assertNobodyElseSuffered();

        assertThat(failureOf(call).reason()).isEqualTo(EndReason.REJECTED);
        client.next("stop");
        assertThat(client.next("rejected").get("text").asText()).contains("did not say 'prepared' within 200 ms");
        served.daemon.awaitOutput("torn down all the same: its client did not say 'stopped'");
        client.assertNoEvent();
    }

    @Test
    void aStepHasALimitByDefault() throws Exception {
        served.start("");
        SocketClient client = served.listener(7471);
        served.establish(client, 7471, "'steps':true").theirs().close();

        client.next("stop");
        client.next("disconnected");
        served.daemon.awaitOutput("did not say 'stopped' within 5 s");
    }

    @Test
    void aFailedPrepareLeavesTheQueuePairDisabled() throws Exception {
        FileDevice device = FileDevice.in(served.folder);
        served.start(device.options());
        SocketClient client = served.listener(7471);
        CompletableFuture<Connection> call = served.call(7471);
        client.ok("accept", about(client.next("request")) + ",'steps':true,'qpn':3");
        String connection = about(client.next("prepare"));
        client.ok("prepared", connection + ",'error':'no buffers'");

        assertThat(failureOf(call).reason()).isEqualTo(EndReason.REJECTED);
        assertThat(device.isEnabled(3)).isFalse();
        assertThat(client.refused("prepared", connection)).isEqualTo("wrong-state");
        client.step("stop", "stopped");
        assertThat(client.next("rejected").get("text").asText()).contains("no buffers");
    }

    @Test
    void aKilledClientsQueuePairIsDisabledBeforeItsPeerHears() throws Exception {
        FileDevice device = FileDevice.in(served.folder);
        served.start(device.options() + " --drain-timeout 8s --qpns 2-9");
        CompletableFuture<Boolean> enabledAtTheDreq;
        try (Launched doomed = Launched.start(
                ProcessBuilder.Redirect.PIPE, List.of(Doomed.class.getName()), served.socket + " " + served.address)) {
            assertThat(doomed.readLine()).isEqualTo("listening");
            enabledAtTheDreq = served.call(7471).join().ended().thenApply(ending -> device.isEnabled(5));
            assertThat(device.isEnabled(5)).isTrue();
        }

        assertThat(enabledAtTheDreq.join()).isFalse();
        served.daemon.awaitOutput("disconnected: its client has gone");
        assertThat(failureOf(served.call(7471)).reason()).isEqualTo(EndReason.NO_LISTENER);
    }

    @Test
    void aClientMayDieInAnyStateAndLeaksNothing() throws Exception {
        start("");
        JsonNode before = bystander.ok("status", "");
        SocketClient client = served.listener(7471);
        Served.Pair stopping = served.establish(client, 7471, "'steps':true");
        client.ok("disconnect", about(stopping.ours()));
        client.next("stop");
        CompletableFuture<Connection> undecided = served.call(7471);
        client.next("request");
        CompletableFuture<Connection> preparing = served.call(7471);
        client.ok("accept", about(client.next("request")) + ",'steps':true");
        client.next("prepare");
        client.close();

        assertThat(failureOf(undecided).reason()).isEqualTo(EndReason.REJECTED);
        assertThat(failureOf(preparing).reason()).isEqualTo(EndReason.REJECTED);
        while (!bystander.ok("status", "").get("freeQueuePairs").equals(before.get("freeQueuePairs"))) {
            Thread.sleep(20);
        }
        assertThat(bystander.ok("status", "").get("freeDmaBytes")).isEqualTo(before.get("freeDmaBytes"));
        assertThat(served.daemon.interrupt().err()).isEmpty();
    }

    @Test
    void aClientsListenersAreLimited() throws Exception {
        served.start("--quiet");
        SocketClient client = served.client();
        for (int port = 1; port <= 1024; port++) {
            client.ok("listen", "'address':'" + served.host + ":" + port + "'");
        }
        assertThat(client.refused("listen", "'address':'" + served.address + "'"))
                .isEqualTo("too-many");
        served.listener(7471);
    }

    @Test
    void clientsAreLimited() throws Exception {
        served.start("");
        for (int i = 0; i < 256; i++) {
            assertThat(served.client().greeting.has("protocol")).isTrue();
        }
        SocketClient oneMore = served.client();
        assertThat(oneMore.greeting.get("error").asText()).isEqualTo("too-many");
        assertThat(oneMore.read()).isNull();
    }

    /** Accepts one connection, and waits to be killed. */
    static final class Doomed {
        private Doomed() {}

        public static void main(String[] args) throws IOException {
            try (SocketClient client = new SocketClient(Path.of(args[0]))) {
                client.ok("listen", "'address':'" + args[1] + "'");
                System.out.println("listening");
                client.ok("accept", about(client.next("request")) + ",'steps':true,'qpn':5");
                client.step("prepare", "prepared");
                client.next("established");
                client.read();
            }
        }
    }
}
