package io.rocecm.api;

/** The application's side of a listener. Calls for different requests may run at the same time. */
@FunctionalInterface
public interface RequestHandler {
    /**
     * Takes a request, to accept or reject now or later. If this throws, an undecided request is rejected and the
     * exception is logged.
     */
    void onRequest(ConnectionRequest request) throws Exception;

    /**
     * Tells of a request for this listener that the endpoint had to refuse by itself, such as for its MTU.
     * In a flood it is told of at most 20 a second; the counters have them all.
     */
    default void onRefused(ServiceAddress peer, Ending why) {}
}
