import { Pencil, Plus, Tags } from "lucide-react";
import { Link } from "wouter";
import { useEventTypes } from "../data/catalogues.ts";
import { client } from "../data/client.ts";
import { IS_PORTAL } from "../data/session.ts";
import type { EventType } from "../data/types.ts";
import { Badge } from "../ui/badge.tsx";
import { ConfirmButton } from "../ui/confirm.tsx";
import { Dialog, DialogButton } from "../ui/dialog.tsx";
import { NoMatch, TextFilter, useFilters } from "../ui/filters.tsx";
import { Card, Page } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Table } from "../ui/table.tsx";
import { TextView } from "../ui/text-view.tsx";
import { EventTypeForm, schemaText } from "./form.tsx";

function Entry({ entry }: { entry: EventType }) {
  const { type, description, example_text: example } = entry;
  const remove = () => client.DELETE("/v1/event-types/{type}", { params: { path: { type } } });
  return (
    <div className="stack">
      <p className="wrap">{description ?? "No description."}</p>
      <div className="row">
        <Link className="button" href={`/log?${new URLSearchParams({ type })}`}>
          See it in the log
        </Link>
        {!IS_PORTAL && (
          <>
            <DialogButton icon={Pencil} text="Edit" heading={`Edit ${type}`} shape="wide">
              <EventTypeForm entry={entry} />
            </DialogButton>
            <ConfirmButton action="Remove type" done="Event type removed" run={remove}>
              <b>{type}</b> will leave the catalogue. Messages of that type are still accepted, with no schema.
            </ConfirmButton>
          </>
        )}
      </div>
      {example && <TextView title="Example" text={example} />}
      {schemaText(entry) && <TextView title="Schema" text={schemaText(entry)} />}
    </div>
  );
}

export function EventTypesScreen() {
  const query = useEventTypes();
  const filters = useFilters();
  const search = filters.get("search")?.toLowerCase() ?? "";
  const opened = query.data?.find(({ type }) => type === filters.get("type"));
  const add = (
    <DialogButton variant="primary" icon={Plus} text="New event type" shape="wide">
      <EventTypeForm />
    </DialogButton>
  );
  const nameCell = ({ type, description }: EventType) => (
    <>
      <button type="button" className="row-link clip" onClick={() => filters.set({ type })}>
        {type}
      </button>
      <span className="clip muted">{description}</span>
    </>
  );

  return (
    <Page title="Event types" about="What can be sent, with examples and schemas." actions={!IS_PORTAL && add}>
      <div className="filters">
        <TextFilter search name="search" label="Search event types" />
      </div>
      <Card flush>
        <Loaded query={query}>
          {(entries) => (
            <Table
              label="Event types"
              rows={entries.filter((each) => `${each.type} ${each.description ?? ""}`.toLowerCase().includes(search))}
              keyOf={({ type }) => type}
              columns={[
                { title: "Type", kind: "main", cell: nameCell },
                { title: "Example", kind: "medium", cell: (row) => (row.example_text ? "Yes" : "–") },
                { title: "Schema", cell: (row) => (schemaText(row) ? <Badge tone="info">Enforced</Badge> : "–") },
              ]}
              empty={
                search ? (
                  <NoMatch />
                ) : (
                  <Empty icon={Tags} title="No event types are listed">
                    The catalogue is optional. A type that is listed can be picked for an endpoint and sent as a test.
                  </Empty>
                )
              }
            />
          )}
        </Loaded>
      </Card>
      {opened && (
        <Dialog title={opened.type} shape="drawer" onClose={() => filters.set({ type: undefined })}>
          <Entry entry={opened} />
        </Dialog>
      )}
    </Page>
  );
}
