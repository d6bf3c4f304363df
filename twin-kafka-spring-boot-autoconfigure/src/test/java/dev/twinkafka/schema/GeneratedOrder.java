package dev.twinkafka.schema;

import org.apache.avro.Schema;
import org.apache.avro.specific.SpecificRecordBase;

/** What Avro's compiler generates, less its builder: a later version of the order, under another name. */
public class GeneratedOrder extends SpecificRecordBase {

    public static Schema SCHEMA$ = new Schema.Parser().parse(Fixtures.quoted("""
            {'type':'record','name':'GeneratedOrder','namespace':'dev.twinkafka.schema','aliases':['twin.test.Order'],'fields':[
             {'name':'id','type':{'type':'string','avro.java.string':'String'}},{'name':'quantity','type':'int'},
             {'name':'note','type':['null','string'],'default':null}]}"""));

    private final Object[] fields = new Object[3];

    @Override
    public Schema getSchema() {
        return SCHEMA$;
    }

    @Override
    public Object get(int field) {
        return fields[field];
    }

    @Override
    public void put(int field, Object value) {
        fields[field] = value;
    }
}
