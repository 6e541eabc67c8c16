// usage: json ROUNDS -- has RapidJSON build, write, parse and compare a document.
#include "rapidjson/document.h"
#include "rapidjson/prettywriter.h"
#include "rapidjson/stringbuffer.h"

#include <cstdio>
#include <cstdlib>
#include <string>

using namespace rapidjson;

static Document build(int round)
{
    Document document(kArrayType);
    auto &memory = document.GetAllocator();
    for (int i = 0; i < 5000; i++) {
        std::string text = "Customer number " + std::to_string(i * 7919 + round) + " of \"Example Street\"";
        Value record(kObjectType), places(kArrayType);
        for (int k = 0; k < 4; k++)
            places.PushBack((i * 37 + k) / 64.0, memory);
        record.AddMember("id", i, memory).AddMember("active", i % 3 == 0, memory);
        record.AddMember("description", Value(text.c_str(), memory), memory);
        document.PushBack(record.AddMember("places", places, memory), memory);
    }
    return document;
}

int main(int, char **argv)
{
    size_t sum = 0;
    for (int round = 0; round < atoi(argv[1]); round++) {
        Document document = build(round), parsed;
        StringBuffer text;
        PrettyWriter<StringBuffer> writer(text);
        document.Accept(writer);
        parsed.Parse(text.GetString());
        sum += text.GetSize() + (parsed == document);
    }
    printf("%zu\n", sum);
}
