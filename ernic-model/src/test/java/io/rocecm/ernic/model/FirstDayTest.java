package io.rocecm.ernic.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionException;
import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.Endpoint;
import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.frame.Aeth;
import io.rocecm.ernic.DataPath;
import io.rocecm.ernic.DmaMemory;
import io.rocecm.ernic.Ernic;
import io.rocecm.ernic.ErnicOptions;
import io.rocecm.ernic.Generation;
import io.rocecm.ernic.SlotFormat;
import io.rocecm.ernic.map.FatalQueue;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Register;
import io.rocecm.ernic.map.RegisterMap;
import io.rocecm.ernic.map.Registers;
import io.rocecm.transport.MemoryNetwork;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.Router;
import io.rocecm.transport.SimulatedLoop;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the product guide and the vendor's drivers say of the device, and how the driver tells of failures. */
class FirstDayTest {
    private static final int RING = 0x1100_0000;

    private final SimulatedLoop loop = new SimulatedLoop();
    private final MemoryNetwork network = new MemoryNetwork(loop);
    private final List<String> warnings = new ArrayList<>();
    private final ErnicModel lent = Board.model(Generation.V3).build();

    private static Registers registers(ErnicModel model) {
        return new Registers(model.registers(), new RegisterMap(Generation.V3), null);
    }

    /** As RecoNIC's own program does. */
    private Registers setUpByItsOwner(boolean rings) {
        Registers device = registers(lent).at(2);
        device.writeAddress(
                Register.MACXADDLSB, MemoryNetwork.macOf(Pair.SERVER.host()).bits());
        device.writeOwnAddress(Pair.SERVER.host());
        device.with(Field.DEVICE_ENABLE, 1).and(Field.HIGHEST_QP, 8).write();
        if (rings) {
            int next = RING;
            for (Register base :
                    List.of(Register.RQBA, Register.SQBA, Register.CQBA, Register.RQWPTRDBADD, Register.CQDBADD)) {
                device.writeAddress(base, next);
                next += 0x1_0000;
            }
            device.with(Field.SQ_DEPTH, 8).and(Field.RQ_DEPTH, 8).write();
            device.with(Field.SLOT_UNITS, 1).write();
        }
        return device;
    }

    /** Returns a client of a server that has only the lent queue pair 2. */
    private Board serveLent() throws IOException {
        Ernic driver = Ernic.builder(lent.registers())
                .qpns(2, 2)
                .warnings(warnings::add)
                .open();
        RoceEndpoint.builder(lent.share(network.attach(Pair.SERVER.host())))
                .device(driver)
                .open()
                .listen(Pair.SERVER, ConnectionRequest::accept);
        return client(Board.model(Generation.V3).build(), same -> same);
    }

    private Board client(ErnicModel model, UnaryOperator<Ernic.Builder> settings) throws IOException {
        return new Board(model, Generation.V3, network.attach(Board.host("10.0.0.1:1")), settings);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void lentRingsStartAgainAtTheirFirstSlot(boolean afterAFatalError) throws IOException {
        Registers queuePair = setUpByItsOwner(true);
        Board client = serveLent();
        for (byte use = 1; use <= 2; use++) {
            Connection connection = loop.join(client.connect(Pair.SERVER.toString()));
            loop.join(DataPath.of(connection).send(new byte[] {use}));
            assertThat(lent.dma().read(RING, 1)).containsExactly(use);
            if (afterAFatalError) {
                lent.failQueuePair(2, FatalQueue.ACCESS);
            }
            loop.join(connection.disconnect());
            loop.runFor(Duration.ofSeconds(20));
            lent.dma().writeWord(queuePair.readAddress(Register.RQWPTRDBADD), 0);
        }
        assertThat(lent.mistakes()).isEmpty();
        assertThat(warnings).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"false, false, switched off", "true, false, has no rings", "true, true, XRNICADCONF bit 2"})
    void whatTheOwnerLeftUndoneIsWarnedOfOnce(boolean on, boolean rings, String words) throws IOException {
        if (on) {
            setUpByItsOwner(rings).with(Field.RETRIES_NOT_FATAL, rings ? 1 : 0).write();
        }
        Board client = serveLent();
        for (int use = 0; use < 2; use++) {
            loop.join(loop.join(client.connect(Pair.SERVER.toString())).disconnect());
            loop.runFor(Duration.ofSeconds(20));
        }
        assertThat(warnings).singleElement().asString().contains(words);
    }

    @Test
    void spentRetriesAreFatalOnlyWithTheBitClearAsABringUpLeavesIt() throws IOException {
        registers(lent).with(Field.RETRIES_NOT_FATAL, 1).write();
        client(lent, same -> same);
        assertThat(registers(lent).isSet(Field.RETRIES_NOT_FATAL)).isFalse();

        Pair pair = new Pair().connect();
        registers(pair.client.model).change(Field.RETRIES_NOT_FATAL, 1).write();
        pair.dataWire = frame -> {};
        CompletableFuture<Void> send = pair.ours.send(new byte[1]);
        pair.loop.runFor(Duration.ofMinutes(1));
        assertThat(send).isNotDone();
        assertThat(pair.client.model.fatalErrors()).isEmpty();
    }

    @Test
    void qp1WorksForTheNextDriver() throws IOException {
        setUpByItsOwner(true);
        ErnicModel model = Board.model(Generation.V3).build();
        Ernic server = Ernic.builder(lent.registers()).open();
        RoceEndpoint.builder(lent.share(network.attach(Pair.SERVER.host())))
                .device(server)
                .open()
                .listen(ServiceAddress.of(Pair.SERVER.host(), 1), ConnectionRequest::accept);
        Router router = model.plugInto(network.attach(Board.host("10.0.0.1:1")));
        for (int use = 0; use < 3; use++) {
            Ernic driver =
                    Ernic.builder(model.registers()).dma(model.dma()).qpns(2, 8).open();
            try (Endpoint endpoint = RoceEndpoint.builder(driver.qp1(router, loop))
                    .device(driver)
                    .open()) {
                assertThat(ending(endpoint.connect(Pair.SERVER)).reason()).isEqualTo(EndReason.NO_LISTENER);
                assertThat(endpoint.counters()).containsEntry("sent.req", 1L);
            }
        }
        assertThat(model.mistakes()).isEmpty();
    }

    private Ending ending(CompletableFuture<Connection> attempt) {
        return ((ConnectionException) loop.join(attempt.handle((connection, failure) -> failure))).ending();
    }

    @Test
    void aStuckQp1IsNotBlamedOnThePeer() throws IOException {
        Board client = serveLent();
        client.model.stall(1, true);

        Ending ending = ending(client.connect(Pair.SERVER.toString()));
        assertThat(ending.reason()).isEqualTo(EndReason.QUEUE_PAIR_FAILED);
        assertThat(ending.text()).contains("our own QP1").doesNotContain("10.0.0.2");
        assertThat(client.warnings).singleElement().asString().contains("our own QP1");

        client.model.stall(1, false);
        network.intercept(frame -> {});
        assertThat(ending(client.connect(Pair.SERVER.toString())).reason()).isEqualTo(EndReason.UNREACHABLE);
    }

    @ParameterizedTest
    @CsvSource({"GRH, ETHERNET", "ETHERNET, GRH"})
    void aWrongSlotFormatIsNotBlamedOnThePeer(SlotFormat real, SlotFormat given) throws IOException {
        serveLent().close();
        Board client = client(Board.model(Generation.V3).slotFormat(real).build(), driver -> driver.slotFormat(given));
        Ending ending = ending(client.connect("10.0.0.2:1"));
        assertThat(ending.reason()).isEqualTo(EndReason.QUEUE_PAIR_FAILED);
        assertThat(ending.text()).contains("format " + real + " and not " + given);
        assertThat(client.warnings).singleElement().asString().contains("slot format");
    }

    @Test
    void aRecoveredQueuePairStillWaitsForAPeerThatIsNotReady() throws IOException {
        Pair pair = new Pair().with(ErnicOptions.builder().qpn(2));
        pair.options = pair.options.toBuilder().rnrRetryCount(3).build();
        pair.connect().client.model.failQueuePair(2, FatalQueue.FATAL_NAK);
        pair.loop.runFor(Duration.ofSeconds(20));

        pair.connect();
        // Progress would load the count again, so the very first packet meets the NAKs.
        pair.dataWire = frame -> pair.network.deliver(
                frame.aeth().isEmpty()
                        ? frame
                        : frame.toBuilder()
                                .aeth(Aeth.builder().syndrome(Aeth.RNR_NAK + 1).build())
                                .build());
        assertThat(pair.failure(pair.ours.send(new byte[1]))).hasMessageContaining("code 0x09");
        assertThat(pair.packets).filteredOn(frame -> frame.aeth().isEmpty()).hasSizeGreaterThan(3);
    }

    /** As on Arm, where writes to memory may still be on their way when a register is written. */
    @Test
    void aWorkRequestIsInMemoryBeforeItsDoorbell() throws IOException {
        setUpByItsOwner(true);
        ErnicModel model = Board.model(Generation.V3).build();
        serveLent().close();
        Board client = client(model, driver -> driver.dma(new PostedWrites(model.dma())));

        loop.join(DataPath.of(loop.join(client.connect(Pair.SERVER.toString()))).send(Pair.bytes(64)));
        assertThat(lent.dma().read(RING, 64)).isEqualTo(Pair.bytes(64));
        assertThat(model.mistakes()).isEmpty();
    }

    private static final class PostedWrites implements DmaMemory {
        private final DmaMemory memory;
        private final Map<Long, Integer> underWay = new LinkedHashMap<>();

        PostedWrites(DmaMemory memory) {
            this.memory = memory;
        }

        @Override
        public long busAddress() {
            return memory.busAddress();
        }

        @Override
        public int size() {
            return memory.size();
        }

        @Override
        public int readWord(long address) {
            underWay.forEach(memory::writeWord);
            underWay.clear();
            return memory.readWord(address);
        }

        @Override
        public void writeWord(long address, int value) {
            underWay.put(address, value);
        }
    }
}
