package io.rocecm.host.doctor;

import io.rocecm.api.ConnectionException;
import io.rocecm.api.EndReason;
import io.rocecm.api.MacAddress;
import io.rocecm.api.Route;
import io.rocecm.api.Scheduler;
import io.rocecm.api.internal.AddressText;
import io.rocecm.codec.Mac;
import io.rocecm.codec.cm.Drep;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.frame.Frame;
import io.rocecm.ernic.DmaMemory;
import io.rocecm.ernic.Ernic;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Register;
import io.rocecm.ernic.map.Registers;
import io.rocecm.transport.Link;
import io.rocecm.transport.Router;
import io.rocecm.transport.SimulatedLoop;
import io.rocecm.transport.Transport;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * What became of one frame that QP1 was given to send. It is from and to a made-up MAC, so a switch passes it to nobody.
 *
 * @param taken the device says that its send ring is empty again
 * @param counted it has counted a MAD going out
 * @param completed CQHEAD has moved
 * @param seenInMemory the device's write of that index has reached the memory that we have mapped
 */
record TestSend(boolean taken, boolean counted, boolean completed, boolean seenInMemory) {
    private static final Duration PAUSE = Duration.ofMillis(1);
    private static final int MOST_PAUSES = 500;
    private static final Link SELF =
            new Link(AddressText.parse("127.0.0.1"), MacAddress.parse("02:00:00:00:00:01"), OptionalInt.empty(), 1500);

    static TestSend through(Ernic driver, Registers qp1, DmaMemory memory, boolean completes) throws IOException {
        int before = qp1.get(Field.MADS_OUT);
        Transport transport = driver.qp1(new ToItself(), new SimulatedLoop());
        transport.bind(SELF.address());
        transport.send(frame());
        for (int pauses = 0; ; pauses++) {
            long doorbell = qp1.readAddress(Register.CQDBADD);
            TestSend seen = new TestSend(
                    qp1.isSet(Field.SQ_EMPTY) && qp1.isSet(Field.OUTSTANDING_EMPTY),
                    qp1.get(Field.MADS_OUT) != before,
                    qp1.isSet(Field.CQ_HEAD),
                    memory.contains(doorbell, Integer.BYTES) && memory.readWord(doorbell) != 0);
            if ((seen.counted && (completes ? seen.seenInMemory : seen.taken)) || pauses == MOST_PAUSES) {
                return seen;
            }
            LockSupport.parkNanos(PAUSE.toNanos());
        }
    }

    private static Frame frame() {
        Mac mac = Mac.of(SELF.mac().bits());
        return Frame.builder()
                .ethernet(mac, mac)
                .addresses(SELF.address(), SELF.address())
                .mad(Mad.of(0, Drep.builder().build()))
                .build();
    }

    private static final class ToItself implements Router {
        @Override
        public List<Link> links(InetAddress local) {
            return List.of(SELF);
        }

        @Override
        public CompletionStage<Route> route(@Nullable InetAddress from, InetAddress peer, Scheduler loop) {
            return CompletableFuture.failedStage(
                    new ConnectionException(EndReason.NO_ROUTE, "a test send has no peer"));
        }
    }
}
