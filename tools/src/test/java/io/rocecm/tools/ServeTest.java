package io.rocecm.tools;

import static io.rocecm.tools.SocketClient.JSON;
import static io.rocecm.tools.SocketClient.about;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionException;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.Endpoint;
import io.rocecm.api.PrivateData;
import io.rocecm.api.ServiceAddress;
import io.rocecm.ernic.ErnicOptions;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.UdpTransport;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The daemon's ops, through its socket. */
@Timeout(60)
class ServeTest {
    @RegisterExtension
    final Served served = new Served();

    private final String far = Invocation.freshLoopback() + ":9000";

    static Ending failureOf(CompletableFuture<Connection> attempt) {
        return ((ConnectionException) attempt.handle((made, failure) -> failure).join()).ending();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "--device none", "--via qp1", "--generation v4"})
    void aServerWithStepsIsToldWhatThePeerHasAgreedTo(String options) throws Exception {
        served.start(options);
        SocketClient client = served.listener(7471);
        assertThat(client.greeting).hasToString("{\"event\":\"hello\",\"protocol\":1}");
        CompletableFuture<Connection> call = served.call(7471);
        client.ok("accept", about(client.next("request")) + ",'steps':true,'qpn':9,'privateData':'CAfe'");

        JsonNode prepare = client.next("prepare");
        assertThat(client.ok("status", "").get("counters").has("sent.rep")).isFalse();
        client.ok("prepared", about(prepare));
        JsonNode established = client.next("established");
        Connection theirs = call.join();

        established.fieldNames().forEachRemaining(name -> {
            if (!List.of("event", "time").contains(name)) {
                assertThat(prepare.get(name)).as(name).isEqualTo(established.get(name));
            }
        });
        assertThat(prepare.get("nextHopMac").asText()).matches("(..:){5}..");
        assertThat(prepare.get("localQpn").asInt())
                .isEqualTo(theirs.queuePair().remoteQpn())
                .isEqualTo(9);
        assertThat(prepare.get("sendPsn").asInt()).isEqualTo(theirs.queuePair().receivePsn());
        assertThat(prepare.get("receivePsn").asInt())
                .isEqualTo(theirs.queuePair().sendPsn());
        assertThat(theirs.privateData().withoutTrailingZeros()).hasToString("cafe");

        theirs.close();
        JsonNode stop = client.next("stop");
        client.assertNoEvent();
        client.ok("stopped", about(stop));
        assertThat(client.next("disconnected").get("cause").asText()).isEqualTo("peer-disconnected");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "--device none"})
    void aClientWithStepsHasTheReplyBeforeItsRtuLeaves(String options) throws Exception {
        served.start(options);
        served.peer.listen(
                ServiceAddress.parse(far),
                request -> request.accept(ConnectionOptions.builder()
                        .privateData(PrivateData.ofHex("beef"))
                        .build()));
        SocketClient client = served.client();
        JsonNode reply = client.ok("connect", "'address':'" + far + "','steps':true,'qpn':7");

        JsonNode prepare = client.next("prepare");
        assertThat(prepare.get("connection")).isEqualTo(reply.get("connection"));
        assertThat(prepare.get("privateData").asText()).startsWith("beef00");
        assertThat(prepare.get("localQpn").asInt()).isEqualTo(7);
        assertThat(client.ok("status", "").get("counters").has("sent.rtu")).isFalse();
        client.ok("prepared", about(prepare));
        assertThat(client.next("established").get("local")).isEqualTo(prepare.get("local"));

        client.ok("disconnect", about(reply));
        client.step("stop", "stopped");
        assertThat(client.next("disconnected").get("cause").asText()).isEqualTo("disconnected");
    }

    @Test
    void iwarpIsServedToo() throws Exception {
        served.start("--via iwarp");
        SocketClient server = served.listener(17471);
        SocketClient client = served.client();
        JsonNode reply = client.ok("connect", "'address':'" + served.host + ":17471','privateData':'01','steps':true");
        JsonNode request = server.next("request");
        assertThat(request.get("privateData").asText()).isEqualTo("01");
        server.ok("accept", about(request));
        client.step("prepare", "prepared");
        client.next("established");

        client.ok("disconnect", about(reply));
        client.step("stop", "stopped");
        client.next("disconnected");
    }

    @Test
    void eventsHaveTheFieldsOfListen() throws Exception {
        Invocation listen =
                Invocation.start("listen", far, "--json", "--count", "1").awaitOutput("listening");
        served.peer.connect(ServiceAddress.parse(far)).join().close();
        List<String> printed = listen.result().out();
        served.start("");
        SocketClient client = served.listener(7471);
        CompletableFuture<Connection> call = served.call(7471);
        JsonNode request = client.next("request");
        client.ok("accept", about(request));
        JsonNode established = client.next("established");
        call.join().close();

        List<JsonNode> sent = List.of(request, established, client.next("disconnected"));
        for (int i = 0; i < sent.size(); i++) {
            assertThat(namesOf(sent.get(i))).isEqualTo(namesOf(JSON.readTree(printed.get(i + 1))));
        }
    }

    private static List<String> namesOf(JsonNode object) {
        List<String> names = new ArrayList<>();
        object.fieldNames().forEachRemaining(names::add);
        return names;
    }

    @Test
    void clientsShareAnAddressAndReachOnlyTheirOwn() throws Exception {
        served.start("");
        SocketClient first = served.listener(1);
        SocketClient second = served.listener(2);
        Served.Pair firsts = served.establish(first, 1, "");
        served.call(1);
        JsonNode undecided = first.next("request");

        assertThat(second.ok("status", "").get("connections")).isEmpty();
        assertThat(second.ok("status", "").get("listeners")).hasSize(1);
        for (String op : List.of("accept", "reject", "prepared", "stopped", "disconnect")) {
            assertThat(second.refused(op, about(firsts.ours()))).isEqualTo("unknown-connection");
            assertThat(second.refused(op, about(undecided))).isEqualTo("unknown-connection");
        }
        assertThat(second.refused("listen", "'address':'" + served.host + ":1'"))
                .isEqualTo("address-unavailable");
        assertThat(second.refused("unlisten", "'address':'" + served.host + ":1'"))
                .isEqualTo("unknown-listener");
        second.assertNoEvent();

        served.establish(second, 2, "");
        assertThat(first.ok("status", "").at("/connections/0/sendPsn"))
                .isEqualTo(firsts.ours().get("sendPsn"));
        assertThat(first.ok("status", "").get("connections")).hasSize(1);
        assertThat(first.ok("status", "'all':true").get("connections")).hasSize(2);
    }

    @Test
    void aRequestCanBeRejectedOnceAndAListenerClosed() throws Exception {
        served.start("");
        SocketClient client = served.listener(7471);
        CompletableFuture<Connection> call = served.call(7471);
        String request = about(client.next("request"));
        assertThat(client.refused("reject", request + ",'privateData':'" + "00".repeat(149) + "'"))
                .isEqualTo("bad-request");
        assertThat(client.refused("accept", request + ",'privateData':'" + "00".repeat(197) + "'"))
                .isEqualTo("bad-request");
        assertThat(client.refused("prepared", request)).isEqualTo("wrong-state");
        client.ok("reject", request + ",'privateData':'0bad'");

        assertThat(failureOf(call).privateData().withoutTrailingZeros()).hasToString("0bad");
        assertThat(client.next("rejected").get("reason").asInt()).isEqualTo(28);
        assertThat(client.refused("accept", request)).isEqualTo("unknown-connection");

        client.ok("unlisten", "'address':'" + served.address + "'");
        assertThat(failureOf(served.call(7471)).reason()).isEqualTo(EndReason.NO_LISTENER);
    }

    @Test
    void establishedComesBeforeStopThoughTheDreqArrivesWithTheRtu() throws Exception {
        served.start("--device none --state " + served.folder.resolve("state"));
        SocketClient client = served.listener(7471);
        try (Endpoint hasty = RoceEndpoint.builder(UdpTransport.open())
                .callbacks(Runnable::run)
                .open()) {
            for (int i = 0; i < 50; i++) {
                CompletableFuture<Ending> ended =
                        hasty.connect(ServiceAddress.parse(served.address)).thenCompose(Connection::disconnect);
                client.ok("accept", about(client.next("request")) + ",'steps':true");
                client.step("prepare", "prepared");
                client.next("established");
                client.step("stop", "stopped");
                client.next("disconnected");
                assertThat(ended.join().reason()).isEqualTo(EndReason.DISCONNECTED);
            }
        }
    }

    @Test
    void anAttemptCanBeWithdrawnAtAnyMoment() throws Exception {
        served.start("");
        BlockingQueue<ConnectionRequest> requests = new LinkedBlockingQueue<>();
        served.peer.listen(ServiceAddress.parse(far), requests::add);
        SocketClient client = served.client();
        JsonNode reply = client.ok("connect", "'address':'" + far + "'");
        ConnectionRequest request = requests.take();
        client.ok("disconnect", about(reply));
        assertThat(client.next("disconnected").get("cause").asText()).isEqualTo("cancelled");
        assertThat(request.ended().join().reason()).isEqualTo(EndReason.ABANDONED);

        client.write("{'op':'connect','id':8,'address':'" + far + "'}\n{'op':'disconnect','id':9,'connection':2}\n");
        assertThat(client.read().get("id").asInt()).isEqualTo(8);
        assertThat(client.read().get("ok").asBoolean()).isTrue();
        assertThat(client.next("disconnected").get("cause").asText()).isEqualTo("cancelled");
        client.assertNoEvent();
    }

    @Test
    void theTermsOfAConnectionReachThePeer() throws Exception {
        served.start("--max-reads-in 3");
        CompletableFuture<Connection> theirs = new CompletableFuture<>();
        served.peer.listen(
                ServiceAddress.parse(far), request -> request.accept().thenAccept(theirs::complete));
        served.client()
                .ok(
                        "connect",
                        "'address':'" + far + "','from':'" + served.host + "','privateData':'aa',"
                                + "'maxReadsOut':2,'retryCount':4,'rnrRetryCount':5,'mtu':512,'trafficClass':104,'cmRetries':3,"
                                + "'ackTimeout':0.004,'responseTimeout':2,'timeout':50");

        assertThat(theirs.join().peer().toString()).startsWith(served.host + ":");
        assertThat(theirs.join().queuePair())
                .extracting(
                        "maxReadsIn",
                        "maxReadsOut",
                        "retryCount",
                        "rnrRetryCount",
                        "mtu",
                        "trafficClass",
                        "ackTimeoutExponent")
                .containsExactly(2, 3, 4, 5, 512, 104, 10);
    }

    @Test
    void lentRingsAreWrittenBeforeTheStepAndTheEnableAfterIt() throws Exception {
        served.start("--json --trace-regs --send-depth 16");
        SocketClient client = served.listener(7471);
        served.call(7471);
        client.ok(
                "accept",
                about(client.next("request")) + ",'steps':true,'qpn':5,'receiveQueue':'0x7100',"
                        + "'sendQueue':29184,'completionQueue':'0x7300','receiveDoorbell':'0x7400','completionDoorbell':'0x7404',"
                        + "'receiveDepth':8,'slotBytes':1024,'protectionDomain':77,'hardwareHandshake':false,'rnrTimer':3");
        JsonNode prepare = client.next("prepare");
        client.ok("prepared", about(prepare));
        client.next("established");

        List<Long> before = new ArrayList<>();
        List<String> after = new ArrayList<>();
        for (String line : served.daemon.awaitOutput("established").lines()) {
            JsonNode write = JSON.readTree(line);
            if (write.path("qpn").asInt() == 5
                    && write.get("time").asDouble() <= prepare.get("time").asDouble()) {
                before.add(write.get("value").asLong());
            } else if (write.path("qpn").asInt() == 5) {
                after.add(write.get("register").asText());
            }
        }
        assertThat(before).contains(0x7100L, 0x7200L, 0x7300L, 0x7400L, 0x7404L, 77L, 8L << 16 | 16);
        assertThat(after).containsExactly("QPCONF");
    }

    @Test
    void everyOptionOfTheLibraryIsATerm() throws Exception {
        served.start("");
        SocketClient client = served.client();
        List<String> spelledOtherwise = List.of("deviceOptions", "doorbells", "beforeEnable", "beforeTeardown");
        List<String> names = Stream.of(ConnectionOptions.Builder.class, ErnicOptions.Builder.class)
                .flatMap(builder -> Stream.of(builder.getMethods()).filter(method -> method.getReturnType() == builder))
                .map(Method::getName)
                .filter(name -> !spelledOtherwise.contains(name))
                .toList();

        assertThat(names).hasSizeGreaterThan(20);
        for (String name : names) {
            JsonNode reply = client.ask("connect", "'address':'" + far + "','" + name + "':[]");
            assertThat(reply.get("text").asText()).startsWith(name + ": ");
            assertThat(Docs.read(Docs.ROOT.resolve("docs/daemon.md"))).contains("`" + name + "`");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"--qpns 4-9", "--qpns 4-9 --device none"})
    void aChosenQueuePairIsNeverHandedOutTwice(String options) throws Exception {
        served.start(options);
        SocketClient client = served.listener(7471);
        served.establish(client, 7471, "'qpn':4");
        assertThat(served.establish(client, 7471, "").ours().get("localQpn").asInt())
                .isEqualTo(5);

        served.call(7471);
        String request = about(client.next("request"));
        assertThat(client.refused("accept", request + ",'qpn':10")).isEqualTo("bad-request");
        client.ok("accept", request + ",'qpn':5");
        assertThat(client.next("rejected").get("cause").asText()).isEqualTo("no-queue-pair");
    }

    @Test
    void aNameIsTakenOnceAndByOneClient() throws Exception {
        served.start("");
        SocketClient client = served.client();
        assertThat(client.refused("name", "'name':'12'")).isEqualTo("bad-request");
        assertThat(client.refused("name", "'name':'a\\u001b[2J'")).isEqualTo("bad-request");
        assertThat(client.ok("name", "'name':'caméra 1'").get("adopted").asInt())
                .isZero();
        assertThat(client.refused("name", "'name':'other'")).isEqualTo("wrong-state");
        assertThat(served.client().refused("name", "'name':'caméra 1'")).isEqualTo("name-taken");
    }

    @Test
    void aSignalRunsTheStepsAndDisconnects() throws Exception {
        served.start("");
        SocketClient client = served.listener(7471);
        Served.Pair pair = served.establish(client, 7471, "'steps':true");
        CompletableFuture<Invocation.Result> result = CompletableFuture.supplyAsync(served.daemon::interrupt);

        client.step("stop", "stopped");
        assertThat(client.next("disconnected").get("cause").asText()).isEqualTo("endpoint-closed");
        assertThat(client.read()).isNull();
        assertThat(pair.theirs().ended().join().reason()).isEqualTo(EndReason.PEER_DISCONNECTED);
        assertThat(result.join().status()).isZero();
        assertThat(result.join().err()).isEmpty();
        assertThat(served.socket).doesNotExist();
    }
}
