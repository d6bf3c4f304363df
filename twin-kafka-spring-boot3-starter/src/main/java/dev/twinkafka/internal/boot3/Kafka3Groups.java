package dev.twinkafka.internal.boot3;

import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.Answers;
import dev.twinkafka.internal.cluster.admin.GroupCalls;
import dev.twinkafka.internal.cluster.admin.OtherGroups;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.KafkaAdminClient;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.admin.internals.AdminApiFuture;
import org.apache.kafka.clients.admin.internals.AdminApiHandler;
import org.apache.kafka.clients.admin.internals.AdminApiHandler.ApiResult;
import org.apache.kafka.clients.admin.internals.AdminApiLookupStrategy;
import org.apache.kafka.clients.admin.internals.AllBrokersStrategy;
import org.apache.kafka.clients.admin.internals.CoordinatorKey;
import org.apache.kafka.clients.admin.internals.CoordinatorStrategy;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.DescribeGroupsResponseData;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListGroupsResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.AbstractRequest;
import org.apache.kafka.common.requests.AbstractResponse;
import org.apache.kafka.common.requests.DescribeGroupsRequest;
import org.apache.kafka.common.requests.FindCoordinatorRequest.CoordinatorType;
import org.apache.kafka.common.requests.ListGroupsRequest;
import org.apache.kafka.common.utils.LogContext;
import org.springframework.util.ReflectionUtils;

/**
 * The admin client of Kafka 3.9 drops from the brokers' answers every group that is not of consumers. So the requests
 * are built here, and the client only sends them. What it cannot ask at all is an error, never an empty answer.
 */
public final class Kafka3Groups implements OtherGroups {

    private static final String CANNOT_ASK =
            "the client of Kafka 3 cannot read a group of the %s protocol. Use the runner, or Spring Boot 4";

    private final Method send;

    public Kafka3Groups() throws NoSuchMethodException {
        send = KafkaAdminClient.class.getDeclaredMethod(
                "invokeDriver", AdminApiHandler.class, AdminApiFuture.class, Integer.class);
        send.setAccessible(true);
    }

    @Override
    public GroupCalls.Listing list(Admin client) {
        Answers<Integer, List<ListGroupsResponseData.ListedGroup>> brokers = askEveryBroker(client);
        return new GroupCalls.Listing(
                brokers.found().values().stream()
                        .flatMap(List::stream)
                        .map(Kafka3Groups::listed)
                        .distinct()
                        .toList(),
                new ArrayList<>(brokers.failed().values()));
    }

    private static GroupCalls.Listed listed(ListGroupsResponseData.ListedGroup group) {
        return GroupCalls.Listed.of(
                group.groupId(),
                group.groupState(),
                group.protocolType(),
                group.groupType().equalsIgnoreCase("share"));
    }

    private Answers<Integer, List<ListGroupsResponseData.ListedGroup>> askEveryBroker(Admin client) {
        var answers = new AllBrokersStrategy.AllBrokersFuture<List<ListGroupsResponseData.ListedGroup>>();
        send(
                client,
                answers,
                new Request<>(
                        new AllBrokersStrategy(new LogContext()),
                        broker -> new ListGroupsRequest.Builder(new ListGroupsRequestData()),
                        (broker, response) -> {
                            ListGroupsResponseData data = (ListGroupsResponseData) response.data();
                            Errors error = Errors.forCode(data.errorCode());
                            return switch (error) {
                                case NONE -> ApiResult.completed(broker, data.groups());
                                case COORDINATOR_LOAD_IN_PROGRESS, COORDINATOR_NOT_AVAILABLE -> ApiResult.empty();
                                default -> ApiResult.failed(broker, error.exception());
                            };
                        }));
        return Answers.of(new HashMap<>(AdminCalls.get(answers.all())), groups -> groups);
    }

    /** An idle one has none, and those of a live one are an error. */
    @Override
    public Answers<String, Collection<MemberDescription>> streamsMembers(Admin client, List<String> groups) {
        Map<String, KafkaException> live = new HashMap<>();
        Answers<Integer, List<ListGroupsResponseData.ListedGroup>> brokers = askEveryBroker(client);
        // One that no broker lists may be with one that did not answer.
        brokers.failed().values().stream()
                .findFirst()
                .ifPresent(error -> groups.forEach(group -> live.put(group, error)));
        brokers.found().values().stream().flatMap(List::stream).forEach(group -> live.remove(group.groupId()));
        brokers.found().values().stream()
                .flatMap(List::stream)
                .filter(group -> groups.contains(group.groupId())
                        && group.groupType().equalsIgnoreCase("streams")
                        && listed(group).live())
                .forEach(group -> live.put(group.groupId(), new KafkaException(CANNOT_ASK.formatted("streams"))));
        return new Answers<>(Map.of(), live);
    }

    @Override
    public Answers<String, Boolean> hasWorkers(Admin client, String group) {
        CoordinatorKey key = CoordinatorKey.byGroupId(group);
        AdminApiFuture.SimpleAdminApiFuture<CoordinatorKey, Boolean> answer = AdminApiFuture.forKeys(Set.of(key));
        send(
                client,
                answer,
                new Request<>(
                        new CoordinatorStrategy(CoordinatorType.GROUP, new LogContext()),
                        same -> new DescribeGroupsRequest.Builder(
                                new DescribeGroupsRequestData().setGroups(List.of(group))),
                        (same, response) -> {
                            var found = ((DescribeGroupsResponseData) response.data())
                                    .groups()
                                    .get(0);
                            Errors error = Errors.forCode(found.errorCode());
                            return switch (error) {
                                case NONE ->
                                    ApiResult.completed(key, !found.members().isEmpty());
                                case COORDINATOR_LOAD_IN_PROGRESS -> ApiResult.empty();
                                case NOT_COORDINATOR, COORDINATOR_NOT_AVAILABLE -> ApiResult.unmapped(List.of(key));
                                default -> ApiResult.failed(key, error.exception());
                            };
                        }));
        return Answers.of(Map.of(group, answer.get(key)), found -> found);
    }

    @Override
    public Set<TopicPartition> sharedBy(Admin client, String group) {
        throw new KafkaException(CANNOT_ASK.formatted("share"));
    }

    private <K, V> void send(Admin client, AdminApiFuture<K, V> answers, Request<K, V> request) {
        ReflectionUtils.invokeMethod(send, client, request, answers, AdminCalls.READ_TIMEOUT_MS);
    }

    /** One request for each key. An empty result has it sent again. */
    private record Request<K, V>(
            AdminApiLookupStrategy<K> lookupStrategy,
            Function<K, AbstractRequest.Builder<?>> build,
            BiFunction<K, AbstractResponse, ApiResult<K, V>> read)
            implements AdminApiHandler<K, V> {

        @Override
        public String apiName() {
            return "groups";
        }

        @Override
        public Collection<RequestAndKeys<K>> buildRequest(int broker, Set<K> keys) {
            return keys.stream()
                    .map(key -> new RequestAndKeys<>(build.apply(key), Set.of(key)))
                    .toList();
        }

        @Override
        public ApiResult<K, V> handleResponse(Node broker, Set<K> keys, AbstractResponse response) {
            return read.apply(keys.iterator().next(), response);
        }
    }
}
