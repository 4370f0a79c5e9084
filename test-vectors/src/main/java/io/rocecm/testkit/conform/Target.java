package io.rocecm.testkit.conform;

import io.rocecm.api.PrivateData;
import io.rocecm.api.ServiceAddress;
import java.util.Optional;

/**
 * What is being tested, and what its application sends and wants.
 *
 * @param service the listener's address: the peer's, or ours if the peer is a client
 * @param data the private data of our REQs and REPs
 * @param peerData the private data that the peer's application sends, if we were told
 */
record Target(
        Scenario.Peer peer,
        ServiceAddress service,
        PrivateData data,
        Optional<PrivateData> peerData,
        DataPeer dataPeer) {
    /** Another port in the same port space, far from the neighbours that related services tend to take. */
    long unusedService() {
        return service.serviceId() ^ 0x5A5A;
    }
}
