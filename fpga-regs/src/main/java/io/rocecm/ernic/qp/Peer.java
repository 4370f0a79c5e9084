package io.rocecm.ernic.qp;

import io.rocecm.api.PathAttributes;
import io.rocecm.api.QueuePair;
import io.rocecm.api.Route;
import io.rocecm.codec.internal.Psn;
import io.rocecm.ernic.device.Settings;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Register;
import io.rocecm.ernic.map.Registers;

/** The registers that tell a data queue pair about the other end. */
final class Peer {
    private static final int ECN_BITS = 2;

    private Peer() {}

    static void program(
            Registers registers, Settings settings, QueuePair agreed, Route route, PathAttributes path, int rnrTimer) {
        registers
                .with(Field.TRAFFIC_CLASS, settings.writeDscp() ? agreed.trafficClass() >>> ECN_BITS : 0)
                .and(Field.TTL, route.hopLimit())
                .and(Field.PKEY, path.partitionKey())
                .write();
        registers.writeAddress(Register.MACDESADDLSB, route.nextHopMac().bits());
        registers.with(Field.PEER_QPN, agreed.remoteQpn()).write();
        registers.writePeerAddress(route.peer());
        registers.with(Field.SEND_PSN, agreed.sendPsn()).write();
        registers
                .with(Field.LAST_PSN, lastPsn(agreed))
                .and(Field.LAST_OPCODE, settings.lastOpcode())
                .write();
        registers
                .with(Field.ACK_TIMEOUT, agreed.ackTimeoutExponent())
                .and(Field.RETRIES, agreed.retryCount())
                .and(Field.RNR_RETRIES, agreed.rnrRetryCount())
                .and(Field.RNR_TIMER, rnrTimer)
                .write();
    }

    /** The device is told the PSN that it has "last received", not the one to expect. */
    static int lastPsn(QueuePair agreed) {
        return Psn.plus(agreed.receivePsn(), -1);
    }

    /** Whether the queue pair is enabled, and for this peer. */
    static boolean isServed(Registers registers, QueuePair agreed, Route route) {
        return registers.isSet(Field.ENABLE)
                && registers.get(Field.PEER_QPN) == agreed.remoteQpn()
                && registers.peerAddress().equals(route.peer());
    }
}
