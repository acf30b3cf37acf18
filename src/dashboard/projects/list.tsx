import { Boxes } from "lucide-react";
import { Link } from "wouter";
import { projectLabel } from "../data/catalogues.ts";
import { api, KEEP } from "../data/client.ts";
import { policyName } from "../policies/summary.tsx";
import { TextFilter, useFilters } from "../ui/filters.tsx";
import { Card, Page } from "../ui/page.tsx";
import { PagedTable } from "../ui/paged-table.tsx";
import { usePaging } from "../ui/pager.tsx";
import { Empty } from "../ui/states.tsx";
import { RelativeTime } from "../ui/time.tsx";
import { AddProject } from "./form.tsx";

export function ProjectsScreen() {
  const search = useFilters().get("search");
  const paging = usePaging(search);
  const query = api.useQuery("get", "/v1/projects", { params: { query: { search, cursor: paging.cursor } } }, KEEP);
  return (
    <Page title="Projects" about="One for each customer or app." actions={<AddProject />}>
      <div className="filters">
        <TextFilter search name="search" label="Search by name or id" />
      </div>
      <Card flush>
        <PagedTable
          label="Projects"
          query={query}
          paging={paging}
          keyOf={({ id }) => id}
          columns={[
            {
              title: "Name",
              kind: "main",
              cell: (project) => (
                <Link href={`/projects/${project.id}`} className="row-link clip">
                  {projectLabel(project)}
                </Link>
              ),
            },
            { title: "Your id", cell: ({ uid }) => <code className="clip muted">{uid ?? "–"}</code> },
            { title: "Policy", kind: "medium", cell: ({ policy }) => policyName(policy) },
            { title: "Envelope", kind: "wide", cell: ({ envelope }) => <code>{envelope}</code> },
            { title: "Created", kind: "medium", cell: ({ created_at }) => <RelativeTime at={created_at} /> },
          ]}
          empty={
            <Empty icon={Boxes} title={search ? "No project matches" : "No projects yet"}>
              A project holds endpoints and sources, and sets how their deliveries are retried.
            </Empty>
          }
        />
      </Card>
    </Page>
  );
}
